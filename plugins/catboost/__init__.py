"""The catboost plugin."""
