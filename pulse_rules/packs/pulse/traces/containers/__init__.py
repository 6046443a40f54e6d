"""One module for each kind of log that is not JSON text. Each gives lines of JSON, or rows."""
