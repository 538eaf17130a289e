"""Learning from what reviewers corrected and confirmed."""
