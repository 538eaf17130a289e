"""Learning sleepiness from rated drives."""
