"""Working through more rows than memory holds, a part at a time."""
