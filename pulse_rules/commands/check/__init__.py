"""`check`: runs the rules over documents, or over another pack's files."""
