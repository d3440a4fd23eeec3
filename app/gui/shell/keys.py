"""What both the menus and the workspace must know. The menus are built before anything heavy is imported."""

FINDING_KEYS = {"generated": "G", "not_generated": "X", "undecided": "T"}
TABS = ("Spectrum", "Face", "Noise", "File")
