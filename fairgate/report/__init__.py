"""Reporting: renderers that read the evidence and nothing else."""
