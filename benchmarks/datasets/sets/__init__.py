"""One module for each public data set; the catalogue finds them."""
