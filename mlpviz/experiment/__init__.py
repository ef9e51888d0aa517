"""What a race is: its settings, their text forms, and the usual comparisons."""
