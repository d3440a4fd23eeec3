"""Every field of every container, gathered once and as text."""
