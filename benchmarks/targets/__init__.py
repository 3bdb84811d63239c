"""The speed targets, each measured as a ratio within one run."""
