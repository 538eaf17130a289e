"""What every study of a team's own drivers shares."""
