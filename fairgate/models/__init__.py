"""Scoring: from a model file or a live model to one score a row."""
