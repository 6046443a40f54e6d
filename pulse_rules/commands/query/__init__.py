"""SQL, goals and explanations over the facts; `load`; users' rule tests; the catalogue."""
