"""`load`: what goes into the database file, and what stays there."""
