"""One module for each kind of file. Each gives sheets of cells and knows nothing of banks."""
