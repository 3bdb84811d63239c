"""Other tools doing the same work. Each `with_*.py` runs in the environment that a `.txt` pins."""
