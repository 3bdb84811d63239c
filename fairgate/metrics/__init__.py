"""Measuring: from summaries to estimates with intervals. No metric knows a tolerance."""
