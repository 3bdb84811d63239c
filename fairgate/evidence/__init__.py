"""Evidence: the record of a run, and the bundle that holds it."""
