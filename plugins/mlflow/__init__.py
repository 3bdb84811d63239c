"""The MLflow plugin."""
