from ganscope.app.scanning.pools import PATIENCE_SECONDS

__all__ = ["PATIENCE_SECONDS"]
