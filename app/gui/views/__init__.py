"""One file at a time: its picture, its verdict and the views of its evidence."""
