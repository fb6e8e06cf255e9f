"""Teams, their tokens and their rosters."""
