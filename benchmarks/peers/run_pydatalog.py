"""run_pydatalog.py MANIFEST LOG: prints the counts that the rules of core.lp find in pyDatalog."""

import json
import sys

from pyDatalog import pyDatalog

from facts import facts

RULES = """
next_phase(E, P, F, Q) <= event(E, T, S, P, A) & (N == S + 1) & event(F, T, N, Q, B)
illegal_start(E, P) <= event(E, T, 0, P, A) & ~entry(P)
illegal_step(F, Q) <= next_phase(E, P, F, Q) & ~failed(E) & ~edge(P, Q)
illegal_step(F, Q) <= failed(E) & next_phase(E, P, F, Q) & (P != Q)
undeclared_call(E, C) <= called(E, C) & event(E, T, S, P, A) & ~declared(P, C)
use(E, K, I) <= consumed(E, K, I) & ~failed(E)
was_emitted(I) <= emitted(E, K, I)
was_used(I) <= use(E, K, I)
token_unmatched(E, I) <= use(E, K, I) & ~was_emitted(I)
token_duplicated(F, I) <= use(E, K, I) & use(F, K, I) & (E < F)
unused(E, K, I) <= emitted(E, K, I) & ~was_used(I)
token_lost(E, I) <= unused(E, K, I) & event(E, T, S, P, A) & ttl(K, M) & now(N) & (N > A + M)
"""
FINDINGS = "illegal-start illegal-step undeclared-call token-unmatched token-duplicated token-lost"

if __name__ == "__main__":
    # It refuses to negate a relation that has no fact.
    pyDatalog.assert_fact("failed", -1)
    for fact in facts(*sys.argv[1:]):
        pyDatalog.assert_fact(*fact)
    pyDatalog.load(RULES)
    answers = {rule: pyDatalog.ask(f"{rule.replace('-', '_')}(X, Y)") for rule in FINDINGS.split()}
    print(json.dumps({rule: len(found.answers) for rule, found in answers.items() if found}))
