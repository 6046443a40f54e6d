import json

from ..builders import LINEAR, loop, phase
from ..rules.trace.case import trace


def leaky(name="acme.main", **fields):
    """Fails T16, and nothing else."""
    return loop(phase("a:retrieve > b", emits=LINEAR), "b > a", name=name, **fields)


def lonely(name="acme.main"):
    """Has the one warning `missing-phase-kind`."""
    return loop("a:retrieve > b", "b:learn > a", name=name)


def slow(latency):
    return loop(phase("a:retrieve > b", latency=latency), phase("b > a", calls=""))


def log(*names):
    """Each trace takes one illegal step."""
    events = (each for name in names for each in trace("a a b", name=name, at=0))
    return "".join(json.dumps(each) + "\n" for each in events)


def ignore(path, rules=""):
    return f"[[ignore]]\npath = '{path}'\nreason = 'retired soon'\n{rules}\n"


def report_of(cli, *arguments):
    status, output, error = cli(*arguments, "--format", "json")
    assert not error
    return status, json.loads(output)


def statuses(report, test):
    return {subject["id"]: subject["tests"][test] for subject in report["subjects"]}
