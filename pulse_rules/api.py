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
from .packs.file_pack import FilePack
from .packs.files import PackFile, Record
from .packs.pack import Conclusion, Glimpse
from .packs.sheet import FactSheet
from .projection_results import Conversation, Obligation, Projection
from .query_results import CaseResult, Explanation, Loaded, RuleTestReport, UnfiredRule
from .querying.ask import query, why
from .querying.connect import connect
from .querying.load import load
from .querying.rule_tests import run_rule_tests
from .reporting.formats import render
from .reporting.json_report import report_as_json
from .results import (
    BaselineUse,
    DerivationStep,
    Finding,
    Location,
    Premise,
    Related,
    Report,
    Subject,
    SuppressedCount,
    Suppression,
)
from .tokens.payloads import extension_faults, is_additive_extension
from .tokens.registry import Token, load_token_registry

__all__ = [
    "AuditReport",
    "AuditedLoop",
    "Automaton",
    "BaselineUse",
    "CaseResult",
    "Change",
    "ComparedLoop",
    "CompatReport",
    "Conclusion",
    "Conversation",
    "Dependant",
    "DerivationStep",
    "DerivedLoop",
    "Deviation",
    "EventCounts",
    "Explanation",
    "FactSheet",
    "FilePack",
    "Finding",
    "Glimpse",
    "InputError",
    "Loaded",
    "Location",
    "ManifestError",
    "Obligation",
    "OpenItem",
    "PackFile",
    "Premise",
    "Projection",
    "PulseRulesError",
    "Record",
    "Related",
    "Report",
    "RuleTestReport",
    "Subject",
    "SuppressedCount",
    "Suppression",
    "Token",
    "TraceCounts",
    "UnfiredRule",
    "UsageError",
    "audit",
    "check",
    "compat",
    "compat_against",
    "connect",
    "derive",
    "derive_regex",
    "extension_faults",
    "has_progress",
    "is_additive_extension",
    "load",
    "load_token_registry",
    "project",
    "query",
    "reachable_set",
    "render",
    "report_as_json",
    "run_rule_tests",
    "why",
]
