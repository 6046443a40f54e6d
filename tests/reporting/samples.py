"""Commands that between them give every kind of report."""

from ..builders import ROOT
from ..packs.samples import INPUTS

EXAMPLES, MANIFESTS = ROOT / "examples", ROOT / "manifests"
TRIAGE = EXAMPLES / "triage.pulse.json"
AUDIT = ("audit", EXAMPLES / "faulty.jsonl", "--manifests", MANIFESTS)
_VERSIONS = ("acme.returns@1.10.0", "acme.returns@2.0.0")
COMPAT = ("compat", *_VERSIONS, "--manifests", EXAMPLES / "returns")
FAILING = {
    **{pack: ("check", "--pack", pack, *files) for pack, files in INPUTS.items()},
    "audit": AUDIT,
    "compat": COMPAT,
}

HOSTILE = (
    "<script>alert(1)</script>]]>\"'&amp;%0A,::{0}[a](b)\n::error::x\r\x1b[31m\x07\u202e\ufffe"
)
