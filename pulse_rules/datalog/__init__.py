"""A typed Datalog with stratified negation and aggregates, run on DuckDB.

The stages, in order: `parser`, `program` (which applies `safety`, `inference` and `strata`),
`plan`, `sql`, `evaluate` or `pydatalog`, and `proofs`. Nothing here knows about PULSE.
"""
