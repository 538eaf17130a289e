"""The ORS forest of Lindberg and Claesson (2021)."""
