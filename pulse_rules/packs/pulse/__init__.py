"""PULSE, the default pack: its manifests, choreographies, tokens and traces as facts."""
