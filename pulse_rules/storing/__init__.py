"""The database file that `load` makes. docs/sql.md describes its format."""
