"""The audit archive: a folder of bundles, and a hash-chained ledger that only grows."""
