"""One module a format, each with `read(data, hints)`. A module is imported when a file needs it."""
