"""Times fairgate, and writes the tables of docs/speed.md. Run `python -m benchmarks --help`."""
