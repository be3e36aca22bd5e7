"""The default method. Start at `method.py`."""
