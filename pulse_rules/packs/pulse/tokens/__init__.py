"""The token registry: what each token carries, and how often it may be used."""
