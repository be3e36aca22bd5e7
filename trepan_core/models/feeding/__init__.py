"""From a table's columns to a model's inputs: the recipe, and how one is drafted."""
