"""Columns as bins, and conditions as bit masks over them: the form that every search works on."""
