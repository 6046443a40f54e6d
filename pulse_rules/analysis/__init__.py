"""The pipeline that every command and pack shares. It names no pack and no test."""
