"""A list of rules: a tree in which every yes is a leaf, and every test an "all of"."""
