"""Drafts a policy from the columns of a file, for `fairgate init`."""
