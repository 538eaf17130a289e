"""Blinks, microsleeps, yawns and nods."""
