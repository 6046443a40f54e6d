"""The phase graph as plain searches over a manifest, sharing nothing with the rules.

Unlike the simulator it knows inferred graphs, but no forks and no predicates.
"""

from ...builders import AFFINE, LINEAR


class NaiveLoop:
    def __init__(self, manifest):
        self.manifest = manifest
        self.phases = {phase["id"]: phase for phase in manifest["phases"]}
        self.order = list(self.phases)
        self.inferred = not any("successors" in phase for phase in self.phases.values())
        self.closes_to = manifest["closure"]["to_phase"]
        self.edges = {(p, q) for p in self.order for q in self._successors(p)}
        closers = {manifest["closure"]["from_phase"], *self.of_kind("consolidate")}
        self.restarts = {(p, q) for p, q in self.edges if q == self.closes_to and p in closers}
        self.entries = set(filter(self._is_entry, self.order))
        self.finals = set(filter(self._is_final, self.order))
        self.reachable = {path[-1] for entry in self.entries for path in self.paths(entry)}

    def listed(self, name, part, field):
        return self.phases[name].get(part, {}).get(field, [])

    def alternatives(self, name, part, field):
        return list(filter(None, (self.listed(name, part, field) or "").split("|")))

    def of_kind(self, kind):
        return {name for name in self.order if self.phases[name]["kind"] == kind}

    def _targets(self, name):
        return {
            to[6:] for to in self.alternatives(name, "outputs", "to") if to.startswith("phase:")
        }

    def _successors(self, name):
        if not self.inferred:
            return self.phases[name].get("successors", self._targets(name))
        found = self._targets(name)
        if not (found and name in self.of_kind("route")):
            found |= set(self.order[self.order.index(name) + 1 :][:1])
        return found | {
            q for q in self.order if f"phase:{name}" in self.alternatives(q, "inputs", "from")
        }

    def _has_predecessor(self, name):
        return any(q == name for _, q in self.edges)

    def _is_entry(self, name):
        sources = self.alternatives(name, "inputs", "from")
        outside = any(not source.startswith("phase:") for source in sources) or any(
            self.arrives(name, token) for token in (LINEAR, AFFINE)
        )
        if (
            name in self.of_kind("retrieve")
            or name == self.closes_to
            or (outside and self.inferred)
        ):
            return True
        return not self._has_predecessor(name) and (name == self.order[0] or outside)

    def _is_final(self, name):
        leaves = "to" in self.phases[name].get("outputs", {}) and not self._targets(name)
        return (
            not any(p == name for p, _ in self.edges)
            or name in self.of_kind("consolidate")
            or any(p == name for p, _ in self.restarts)
            or (self.inferred and leaves)
        )

    def onward(self, name):
        return sorted(q for p, q in self.edges - self.restarts if p == name)

    def paths(self, start, stop=lambda path: False):
        """Every path that crosses no restart and visits no phase more than twice."""
        waiting = [[start]]
        for path in waiting:
            yield path
            if not stop(path):
                waiting += ([*path, q] for q in self.onward(path[-1]) if path.count(q) < 2)

    def takes(self, name, token):
        return token in self.listed(name, "inputs", "tokens")

    def emits(self, name, token):
        return token in self.listed(name, "outputs", "tokens") + self.listed(
            name, "effects", "may_emit"
        )

    def arrives(self, name, token):
        sources = self.alternatives(name, "inputs", "from")
        to_self = [
            each
            for each in self.manifest["connections"]
            if (each["token"], each["to_loop"]) == (token, self.manifest["loop_id"])
        ]
        if f"signal:{token}" in sources or any(each.get("to_phase") == name for each in to_self):
            return True
        unemitted = not any(self.emits(other, token) for other in self.order)
        from_loop = any(source.startswith("loop:") for source in sources)
        return self.takes(name, token) and bool(
            from_loop or to_self or (unemitted and "external" in sources)
        )

    def stuck(self):
        retrieves = self.of_kind("retrieve")
        exits = self.finals | {
            p for p, q in self.edges if p in self.of_kind("route") and q in retrieves
        }
        return {p for p in self.reachable if not any(path[-1] in exits for path in self.paths(p))}
