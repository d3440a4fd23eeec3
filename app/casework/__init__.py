"""Case files, the triage queue and reports."""
