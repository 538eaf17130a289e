"""Taking one recording through the stages, as far as its eye states."""
