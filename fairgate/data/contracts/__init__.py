"""Data contracts: rules about the data, each file of which becomes a check."""
