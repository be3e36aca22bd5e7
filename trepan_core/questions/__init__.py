"""Questions about one row. Each is asked of the model, and never of a tree."""
