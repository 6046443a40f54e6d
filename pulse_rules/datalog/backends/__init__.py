"""The evaluators, a module each. `engines` chooses one by name."""
