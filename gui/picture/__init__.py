"""The evidence: the video, the enlarged eyes and the filmstrip."""
