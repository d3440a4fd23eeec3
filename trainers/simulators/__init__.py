"""Networks that redraw a real photo with the traces of a generator."""
