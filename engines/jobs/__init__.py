"""Long work: its progress, and the threads and processes that it runs in."""
