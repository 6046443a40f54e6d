"""The example queries in facts/pulse/cookbook/."""

from typing import NamedTuple

from ...errors import UsageError
from ...resources import DATA


class Recipe(NamedTuple):
    name: str
    query: str

    @property
    def question(self) -> str:
        """Its first line, which is a comment."""
        return self.query.partition("\n")[0].removeprefix("-- ")


def recipes() -> list[Recipe]:
    files = sorted(DATA.glob("facts/pulse/cookbook/*.sql"))
    return [Recipe(path.stem, path.read_text("utf-8")) for path in files]


def recipe_named(name: str) -> Recipe:
    known = {recipe.name: recipe for recipe in recipes()}
    if name not in known:
        raise UsageError(f"there is no recipe `{name}`; they are {', '.join(known)}")
    return known[name]
