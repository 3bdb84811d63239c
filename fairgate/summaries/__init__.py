"""Summarising: from rows to the small additive tables that metrics read."""
