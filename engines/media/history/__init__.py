"""What a file shows of where it was made and how it was handled. None of it touches a verdict."""
