"""The `pulse-rules` command: options in, a call to the Python API, a report out."""

from .entry import main

__all__ = ["main"]
