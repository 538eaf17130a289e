"""Training a model of sleepiness or impairment on a team's own drivers, with no command line."""
