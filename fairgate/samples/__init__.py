"""Brings some rows of a portfolio into memory, for the checks that cannot work on sums."""
