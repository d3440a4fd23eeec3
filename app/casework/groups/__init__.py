"""What belongs together: copies and near-copies among a case's pictures, found from their likenesses."""
