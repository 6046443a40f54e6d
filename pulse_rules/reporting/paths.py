"""Paths as a CI service looks them up: from the folder that the command ran in."""

import os


def portable(path: str) -> str:
    """With forward slashes, and absolute only if it is outside the current folder."""
    whole, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return whole.removeprefix(here).replace(os.sep, "/")
