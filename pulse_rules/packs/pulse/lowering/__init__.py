"""Turns documents into the input facts that facts/pulse declares. It decides nothing."""
