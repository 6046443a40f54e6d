"""Reads traces from every container, and lowers them to the facts of facts/pulse/traces.dl."""
