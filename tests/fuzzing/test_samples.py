"""A few seeded rounds of each fuzzer. scripts/fuzz.py runs them at length."""

import random

import pytest

from .documents import DAMAGERS
from .parsers import PARSERS

pytestmark = pytest.mark.slow


def garbled(rng, parser):
    data = bytearray(rng.choice(parser.seeds))
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 1, 5])] = rng.choice(parser.words.split(" ")).encode()
    return bytes(data)


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_accepts_or_refuses_garbled_text_and_never_crashes(name):
    rng, parser = random.Random(name), PARSERS[name]
    accepted = sum(parser.read(garbled(rng, parser)) for _ in range(100))
    assert accepted, "no input gets past the first error"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", DAMAGERS)
def test_no_damaged_document_is_an_internal_error(name, seed, tmp_path, cli):
    for command in DAMAGERS[name](random.Random(seed), tmp_path):
        status, _, errors = cli(*command)
        assert status in (0, 1, 2), errors
