"""Reading: from a file or a frame to a book of rows with their roles."""
