"""Declares the built-in metrics. The arithmetic is imported only when a check runs."""
