"""Judging: the one place that knows tolerances and small groups. It does no I/O."""
