"""The old and the new manifests of a comparison, in one corpus with their neighbours."""

from collections import defaultdict
from dataclasses import dataclass, field

from ...analysis.facts import Facts
from ...datalog.model import Inputs
from ...errors import InputError, UsageError
from ...packs.pulse.lowering.comparisons import Side, lower_pair
from ...packs.pulse.lowering.corpus import Corpus
from ...packs.pulse.lowering.tokens import lower_old_registry
from ...packs.pulse.tokens.registry import Registry
from ...reading.inputs import Finder, Input
from ...reading.source import Origin
from ..choosing import as_name, look_up, only_one


@dataclass
class Sides:
    """Documents are given by number."""

    corpus: Corpus
    old_registry: Registry
    earlier: list[int]
    later: list[int]
    pairs: dict[int, int]
    """The old manifest of each new one that has any."""
    obscured: list[int] = field(default_factory=list)
    old_errors: list[InputError] = field(default_factory=list)
    """Faults in history, which nobody can mend any more."""
    paths_now: dict[str, str] = field(default_factory=dict)
    """Where each file of a commit would be today, by its name in a report."""

    def path_now(self, number: int) -> str:
        path = self.corpus.entries[number].path
        return self.paths_now.get(path, path)

    def lower(self) -> Inputs:
        """Adds the comparison's facts to the corpus, and returns those that no file gives."""
        corpus = self.corpus
        corpus.commands = {"compat"}
        facts: Facts = defaultdict(list)
        for relation, numbers in (
            ("earlier", self.earlier),
            ("later", self.later),
            ("obscured", self.obscured),
        ):
            facts[relation] += ((number, self._root(number)) for number in numbers)
        readable = {row[0] for row in corpus.facts.get("loop", ())}
        for new, old in self.pairs.items():
            facts["replaces"].append((new, old, self._root(new)))
            if readable >= {old, new}:
                lower_pair(facts, self._side(old), self._side(new))
        lower_old_registry(facts, self.old_registry, corpus.registry)
        corpus.add_facts(facts)
        faulty = [()] * bool(corpus.registry.finish())
        return {"comparing": [()], "registry_faulty": faulty}

    def _root(self, number: int) -> Origin:
        return (self.corpus.entries[number].document,)

    def _side(self, number: int) -> Side:
        return Side(number, self.corpus.entries[number].document.reread(), self._root(number))


def named_sides(
    corpus: Corpus, old: Input, new: Input, manifests: Input, old_tokens: Input
) -> Sides:
    old_registry = read_old_tokens(corpus, old_tokens)
    others = corpus.read(manifests)
    before, after = (
        _choose(corpus, given, noun, others if manifests else None)
        for given, noun in ((old, "old document"), (new, "new document"))
    )
    first, second = corpus.entries[before], corpus.entries[after]
    if first.id and second.id and first.id != second.id:
        ids = f"{first.path} is {first.id}, and {second.path} is {second.id}"
        raise UsageError(f"no verdict: these are different loops, not two versions of one; {ids}")
    return Sides(corpus, old_registry, [before], [after], {after: before})


def read_old_tokens(corpus: Corpus, old_tokens: Input) -> Registry:
    """Call this before folders are searched, so that they do not take these for new registries."""
    registry = Registry()
    registry.read(corpus.finder.find(old_tokens))
    if errors := registry.finish():
        raise errors[0]
    return registry


def _choose(corpus: Corpus, given: Input, noun: str, others: list[int] | None) -> int:
    if (name := as_name(given)) is not None:
        if others is not None:
            return look_up(name, corpus, others)
        if "@" in name:
            raise UsageError(f"`{name}` is not a file; to look it up, say where with --manifests")
    # A finder of its own, since the file may be the other side too, or one of the manifests.
    known = len(corpus.errors)
    numbers = corpus.add(Finder(noun).find(given))
    if len(corpus.errors) > known:
        raise corpus.errors[known]
    return only_one(corpus, numbers)
