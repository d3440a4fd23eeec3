"""What the engines that are heads on fixed features share: extracting those, and fitting across folds."""
