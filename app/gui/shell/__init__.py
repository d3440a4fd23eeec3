"""The frame, its menus, and what they do."""
