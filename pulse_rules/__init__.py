"""A Datalog checker for PULSE loop manifests.

The names in `__all__` are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:
    # Loaded on first use, so that the command is ready for Ctrl-C before the slow imports begin.
    def __getattr__(name: str) -> object:
        return getattr(import_module(".api", __name__), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
