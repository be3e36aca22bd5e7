"""The search tree, its objective, and the kernels that find its tests."""
