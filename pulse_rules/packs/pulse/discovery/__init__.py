"""Drafts manifests from what logs and LangGraph graphs show."""
