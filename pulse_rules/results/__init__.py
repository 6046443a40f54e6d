"""What the Python API returns."""
