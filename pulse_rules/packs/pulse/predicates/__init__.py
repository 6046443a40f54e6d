"""The predicate language of conditions and guards, and an exact decision procedure for it."""
