"""The policy language: from a YAML file to validated checks."""
