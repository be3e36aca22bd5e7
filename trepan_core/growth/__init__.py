"""The best-first loop, and the two methods that it runs."""
