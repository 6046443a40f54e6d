"""The public names, gathered from where they are defined."""

from .audit_results import AuditedLoop, AuditReport, Deviation, EventCounts, OpenItem, TraceCounts
from .auditing.audit import audit
from .automaton import Automaton
from .checking.check import check
from .checking.derive import DerivedLoop, derive, derive_regex, has_progress, reachable_set
from .checking.project import project
from .comparing.compat import compat, compat_against
from .compat_results import Change, ComparedLoop, CompatReport, Dependant
from .errors import InputError, ManifestError, PulseRulesError, UsageError
from .projection_results import Conversation, Obligation, Projection
from .reporting.json_report import report_as_json
from .results import DerivationStep, Finding, Location, Premise, Related, Report, Subject
from .tokens.payloads import extension_faults, is_additive_extension
from .tokens.registry import Token, load_token_registry

__all__ = [
    "AuditReport",
    "AuditedLoop",
    "Automaton",
    "Change",
    "ComparedLoop",
    "CompatReport",
    "Conversation",
    "Dependant",
    "DerivationStep",
    "DerivedLoop",
    "Deviation",
    "EventCounts",
    "Finding",
    "InputError",
    "Location",
    "ManifestError",
    "Obligation",
    "OpenItem",
    "Premise",
    "Projection",
    "PulseRulesError",
    "Related",
    "Report",
    "Subject",
    "Token",
    "TraceCounts",
    "UsageError",
    "audit",
    "check",
    "compat",
    "compat_against",
    "derive",
    "derive_regex",
    "extension_faults",
    "has_progress",
    "is_additive_extension",
    "load_token_registry",
    "project",
    "reachable_set",
    "report_as_json",
]
