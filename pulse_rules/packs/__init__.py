"""Rule packs: the interface, and the four that are built in. docs/packs.md describes it."""
