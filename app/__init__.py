"""What users touch: the window, the command line and the casework behind both."""
