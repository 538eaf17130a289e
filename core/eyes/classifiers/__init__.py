"""The ways of telling open, partial and closed apart."""
