from ganscope.app.scanning.ordered import scan_in_order as scan

__all__ = ["scan"]
