from tests.app.casework.conftest import case, folder, scan_into, settings

__all__ = ["case", "folder", "scan_into", "settings"]
