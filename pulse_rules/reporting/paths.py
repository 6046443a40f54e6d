"""Paths as a CI service looks them up: from the folder that the command ran in."""

import os

from ..results.findings import Report


def portable(path: str, report: Report) -> str:
    """With forward slashes and no commit, and absolute only if it is outside the current folder."""
    whole = os.path.abspath(report._paths_now.get(path, path))
    return whole.removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")
