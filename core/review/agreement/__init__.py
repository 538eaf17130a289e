"""A second reviewer: blind labels, agreement with the first, and settling what differs."""
