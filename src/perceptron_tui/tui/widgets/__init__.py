"""The parts of the main screen. State comes down to them, and requests go up as messages."""
