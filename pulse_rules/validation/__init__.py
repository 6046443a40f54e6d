"""Validates documents against JSON Schemas, and words the faults for their authors."""
