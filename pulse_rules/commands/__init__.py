"""The Python API: a module or a folder for each command, thin on top of `analysis`."""
