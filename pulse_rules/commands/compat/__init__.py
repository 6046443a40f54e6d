"""`compat`: picks the pairs, runs the rules, and gathers the verdicts."""
