"""Reading a table, describing its columns, and binning them."""
