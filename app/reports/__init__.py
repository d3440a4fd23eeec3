"""Reports that someone else can check: one document, written as HTML or PDF, and the data as CSV or JSON."""
