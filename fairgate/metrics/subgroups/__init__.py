"""The search for the worst-treated subgroup."""
