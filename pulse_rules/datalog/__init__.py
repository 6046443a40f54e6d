"""A typed Datalog with stratified negation and aggregates, run on DuckDB.

The stages, in order: `parser`, `scopes`, `program` (which applies `safety`, `inference` and
`strata`), `plan`, `sql`, one of `backends`, and `proofs`. Nothing here knows about PULSE.
"""
