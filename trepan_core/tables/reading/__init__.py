"""From a table file to a DataFrame. Start at `recognition.py`."""
