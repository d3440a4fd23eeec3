"""One file in, findings and a verdict out."""
