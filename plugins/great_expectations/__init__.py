"""The great_expectations plugin."""
