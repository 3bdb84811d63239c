"""One reader for each way that a table arrives."""
