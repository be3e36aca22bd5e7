"""The tree as SQL or Python."""
