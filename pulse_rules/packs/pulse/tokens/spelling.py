"""A token's name, as os-pulse writes it in other places."""

import re


def snake_case(token: str) -> str:
    """Without its vendor and version."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", token.rpartition(".")[2]).lower()


def event_type(token: str) -> str:
    """The `type` of a CloudEvent that carries it."""
    vendor, version = token.split(".")[:2] if "." in token else ("org.opensentience.pulse", "v1")
    return f"{vendor}.{snake_case(token)}.{version}"
