"""Shell completion."""

from collections.abc import Iterable

import click
from click.shell_completion import CompletionItem, get_completion_class

from .output import Exit, write


def files(_context: click.Context, _parameter: click.Parameter, start: str) -> list[CompletionItem]:
    """The shell lists them itself."""
    return [CompletionItem(start, type="file")]


def packs(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ..packs.registry import pack_names

    return _starting(start, pack_names())


def recipes(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ..commands.query import cookbook

    return _starting(start, (recipe.name for recipe in cookbook.recipes()))


def rules_or_relations(
    context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    from ..analysis.public_views import public_names
    from ..packs.registry import DEFAULT_PACK, load_rulebook, pack_names

    if (pack := context.params.get("pack") or DEFAULT_PACK) not in pack_names():
        return []
    program, kinds, *_ = load_rulebook(pack)
    if context.command.name == "relations":
        return _starting(start, public_names(program))
    return _starting(start, (name for kind in kinds.values() for name in (kind.rule, kind.test)))


def _starting(start: str, names: Iterable[str]) -> list[str]:
    return sorted({name for name in names if name.startswith(start)})


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> Exit:
    """Print the script that completes commands, options, files and rule names in a shell.

    \b
    Example: eval "$(pulse-rules completion bash)"
    Example: pulse-rules completion fish > ~/.config/fish/completions/pulse-rules.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    root = context.find_root().command
    write([completer(root, {}, "pulse-rules", "_PULSE_RULES_COMPLETE").source().rstrip()])
    return Exit.OK


COMMANDS = (completion_command,)
