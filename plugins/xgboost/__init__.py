"""The xgboost plugin."""
