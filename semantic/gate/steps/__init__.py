"""One step for each kind of value. A step checks a value for both sides, and translates it."""
