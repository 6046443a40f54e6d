"""Runs a command, and turns each way in which it can end into an exit status."""

import sys
from collections.abc import Sequence

import click

from ..datalog.errors import DatalogError
from ..errors import PulseRulesError
from ..reporting.terminal import visible
from .commands import pulse_rules
from .output import Exit


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        status: int = pulse_rules.main(arguments, "pulse-rules", standalone_mode=False)
        return status
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except (PulseRulesError, DatalogError, OSError) as error:
        click.echo(f"error: {visible(str(error))}", err=True)
        return Exit.BAD_INPUT
    except Exception:
        sys.excepthook(*sys.exc_info())
        click.echo("error: this is a fault in pulse-rules, not in your input", err=True)
        return Exit.OUR_FAULT
