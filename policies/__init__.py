"""The built-in baselines and clause catalogues."""
