"""Brunch: a plugin file and its capture stores."""
