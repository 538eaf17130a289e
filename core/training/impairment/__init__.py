"""Training and evaluating impairment models on reaction tests."""
