"""The rows that a tree grows from: real ones, and synthetic ones from one of two samplers."""
