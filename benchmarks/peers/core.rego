# The core of an audit, for OPA. The input has the `manifest`, the `tokens` and the `events`.
package core

events := input.events

# These are whole values, which OPA computes once. As partial rules they would be quadratic.
phases := {phase.id: phase | some phase in input.manifest.phases}

at := {[event.trace_id, event.seq]: i | some i, event in events}

emissions := {token.id: [i, token.token] |
	some i, event in events
	some token in event.emitted
}

uses := [[token.id, i] |
	some i, event in events
	some token in event.consumed
	not failed(event)
]

# The inner comprehension is of the form that OPA indexes.
users := {id: found |
	id := uses[_][0]
	found := [i | use := uses[_]; use[0] == id; i := use[1]]
}

failed(event) if event.status == "error"

illegal_start contains i if {
	some i, event in events
	event.seq == 0
	phases[event.phase_id].kind != "retrieve"
}

may_follow(previous, event) if {
	not failed(previous)
	event.phase_id in phases[previous.phase_id].successors
}

may_follow(previous, event) if {
	failed(previous)
	event.phase_id == previous.phase_id
}

illegal_step contains i if {
	some i, event in events
	previous := events[at[[event.trace_id, event.seq - 1]]]
	not may_follow(previous, event)
}

undeclared_call contains [i, call] if {
	some i, event in events
	some call in event.calls
	not call in phases[event.phase_id].effects.mutates
}

token_unmatched contains use if {
	some use in uses
	not emissions[use[0]]
}

token_duplicated contains [id, i] if {
	some id, found in users
	some i in found
	i > min(found)
}

# The benchmark's times all have one spelling, so the greatest text is the latest time.
now := time.parse_rfc3339_ns(max([event.time | some event in events]))

token_lost contains id if {
	some id, [i, token] in emissions
	not users[id]
	now - time.parse_rfc3339_ns(events[i].time) > input.tokens[token].ttl_ms * 1000000
}

counts := {
	"illegal-start": count(illegal_start),
	"illegal-step": count(illegal_step),
	"undeclared-call": count(undeclared_call),
	"token-unmatched": count(token_unmatched),
	"token-duplicated": count(token_duplicated),
	"token-lost": count(token_lost),
}
