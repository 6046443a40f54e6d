"""`check` and `derive` for a loop among the registered ones, with os-pulse's shape of report."""

from collections.abc import Sequence
from typing import Any

from ..analysis.options import is_ok
from ..commands.check.command import check
from ..commands.derive import derive
from ..reading.parsed import Parsed
from ..reading.source import pointer_to
from ..reporting.graphs import derived_as_json
from ..reporting.json_report import REPORT_VERSION, finding_as_json
from ..results.findings import Finding, Subject
from ..validation.faults import Fault
from ..validation.schema import MANIFEST_SCHEMA, bundled, read_schema
from .documents import loop_document, surroundings
from .registry import Registered
from .replies import RefusalError, Reply
from .settings import Settings

_MOST_FINDINGS = 100
_MESSAGES_IN_A_RATIONALE = 3
# What Ajv, and so os-pulse, calls the particulars of a schema fault.
_AJV_NAMES = {"property": "missingProperty", "options": "allowedValues", "types": "type"}


def check_manifest(settings: Settings, manifest: dict[str, Any], explain: bool = False) -> Reply:
    document = loop_document(manifest)
    return conformance_of(settings, document, surroundings(settings, document), explain)


def check_registered(settings: Settings, loop: Registered, explain: bool = False) -> Reply:
    if not isinstance(manifest := loop.parse().value, dict):
        raise RefusalError(f"what is stored for {loop.name} is not an object; register it again")
    return check_manifest(settings, manifest, explain)


def check_for_registry(
    settings: Settings, manifest: dict[str, Any], explain: bool = False
) -> Reply:
    """A loop that fails any other test may be registered, as in os-pulse."""
    report = check_manifest(settings, manifest, explain)
    if not is_schema_valid(report) or "unreadable-manifest" in report["counts"]:
        path = settings.schema_path
        faults = (read_schema(path) if path else bundled(MANIFEST_SCHEMA)).faults(manifest)
        errors = list(map(_as_ajv_error, faults[:_MOST_FINDINGS]))
        raise RefusalError("schema validation failed", errors=errors, conformance=report)
    return report


def is_schema_valid(report: Reply) -> bool:
    return any((each["id"], each["status"]) == ("T01", "pass") for each in report["results"])


def session_type(settings: Settings, loop: Registered) -> Reply:
    document = loop.parse()
    others = surroundings(settings, document)
    return derived_as_json(derive(document, manifests=others, **settings.check_options))


def conformance_of(
    settings: Settings, document: Parsed, others: Sequence[Parsed], explain: bool
) -> Reply:
    report = check(
        document,
        manifests=others,
        explain=explain,
        max_findings=_MOST_FINDINGS,
        **settings.check_options,
    )
    unread = [each for each in report.findings if each.test == "input"]
    if not report.subjects:
        own = next(each for each in unread if each.location.path == document.document.path)
        raise RefusalError(f"{own.location}: {own.message}")
    subject, titles = report.subjects[0], report._titles
    findings = [each for each in report.findings if each.test != "input"]
    is_open = "pending" in subject.tests.values()
    return {
        "report_version": REPORT_VERSION,
        f"{subject.kind}_id": subject.id,
        "version": subject.version,
        "overall": ("pending" if is_open else "pass") if is_ok(findings, False) else "fail",
        "results": [
            {
                "id": test,
                "title": titles[test],
                "status": status,
                "rationale": _rationale(subject, test, findings),
            }
            for test, status in subject.tests.items()
        ],
        "degraded_checks": subject.degraded_checks,
        "session_type": subject.session_type,
        "counts": {each.rule: report.counts[each.rule] for each in findings},
        "findings": list(map(finding_as_json, findings)),
        **({"warnings": [f"{each.location}: {each.message}" for each in unread]} if unread else {}),
    }


def _rationale(subject: Subject, test: str, findings: Sequence[Finding]) -> str:
    if subject.tests[test] != "fail":
        return subject.reasons.get(test, "no rule found a fault")
    messages = [each.message for each in findings if (each.test, each.severity) == (test, "error")]
    shown = messages[:_MESSAGES_IN_A_RATIONALE]
    return "; ".join(shown + ["see `findings` for more"] * (len(messages) > len(shown)))


def _as_ajv_error(fault: Fault) -> Reply:
    cause = fault.cause
    params = {
        _AJV_NAMES.get(name, name): value
        for name, value in cause.kind.as_dict().items()
        if name not in ("context", "error", "unexpected")
    }
    if isinstance(params.get("type"), list):
        params["type"] = ",".join(params["type"])
    return {
        "instancePath": pointer_to(cause.instance_path),
        "schemaPath": f"#{pointer_to(cause.schema_path)}",
        "keyword": cause.kind.name,
        "params": {"additionalProperty": fault.keys[-1]} if fault.at_key else params,
        "message": fault.problem,
        "help": fault.advice,
    }
