"""Mnemoverse: a log of messages."""
