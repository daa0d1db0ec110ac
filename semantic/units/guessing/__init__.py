"""Units and scales that nobody declared, found in a field's name or description."""
