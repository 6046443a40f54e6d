"""Lowers the token registry to the facts of facts/pulse/tokens.dl."""

from ..tokens.payloads import payload_fields
from ..tokens.registry import Registry
from .facts import Facts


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
