"""Lowers the token registry to the facts of facts/pulse/tokens.dl."""

from ....analysis.facts import Facts
from ..tokens.payloads import differences, payload_fields
from ..tokens.registry import Registry


def lower_registry(facts: Facts, registry: Registry) -> None:
    for name, token in registry.tokens.items():
        at = registry.origins[name]
        facts["token"].append((name, token.linearity, token.variance, at))
        if token.ttl_ms is not None:
            facts["token_ttl"].append((name, float(token.ttl_ms), (at, "ttl_ms")))
        if token.payload_schema is not None:
            origin = (at, "payload_schema")
            facts["has_payload_schema"].append((name, origin))
            for path, is_open in payload_fields(token.payload_schema):
                facts["payload_field"].append((name, path, origin))
                if is_open:
                    facts["payload_prefix"].append((name, f"{path}.", origin))


def lower_old_registry(facts: Facts, old: Registry, new: Registry) -> None:
    """To the facts of facts/pulse/comparisons.dl."""
    for name, token in old.tokens.items():
        at = old.origins[name]
        facts["old_token"].append((name, token.linearity, token.variance, at))
        if (before := token.payload_schema) is None:
            continue
        facts["had_payload_schema"].append((name, at))
        if name in new.tokens and (after := new.tokens[name].payload_schema) is not None:
            origin = (new.origins[name], "payload_schema")
            for text, kind in differences(after, before):
                facts["payload_difference"].append((name, kind, text, origin))
