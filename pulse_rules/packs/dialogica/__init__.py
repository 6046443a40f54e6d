"""Dialogica: a log of turns."""
