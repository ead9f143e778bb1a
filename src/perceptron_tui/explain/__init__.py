"""What a run did and why, in numbers and words. Nothing here knows a terminal."""
