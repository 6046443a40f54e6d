"""Runs the rules over lowered facts, and reads findings and verdicts off the result."""
