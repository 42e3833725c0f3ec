"""Tables: one layout step (`sheet`), then a writer for each file format."""
