"""Finds files and turns them into documents whose every value can be located."""
