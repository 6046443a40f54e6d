"""Where each field of an event is in a record, and the SQL that reads it from there."""
