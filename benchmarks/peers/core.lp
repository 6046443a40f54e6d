% The core of an audit, for clingo. run_clingo.py supplies the facts.

next_phase(E, P, F, Q) :- event(E, T, S, P, _), event(F, T, S + 1, Q, _).

illegal_start(E) :- event(E, _, 0, P, _), not entry(P).

illegal_step(F) :- next_phase(E, P, F, Q), not failed(E), not edge(P, Q).
illegal_step(F) :- next_phase(E, P, F, Q), failed(E), P != Q.

undeclared_call(E, C) :- called(E, C), event(E, _, _, P, _), not declared(P, C).

use(E, K, I) :- consumed(E, K, I), not failed(E).

token_unmatched(E, I) :- use(E, K, I), not emitted(_, K, I).

token_duplicated(F, I) :- use(E, K, I), use(F, K, I), E < F.

token_lost(E, I) :-
    emitted(E, K, I), not use(_, K, I), event(E, _, _, _, Time), ttl(K, Ms), now(Now), Now - Time > Ms.

#show illegal_start/1.
#show illegal_step/1.
#show undeclared_call/2.
#show token_unmatched/2.
#show token_duplicated/2.
#show token_lost/2.
