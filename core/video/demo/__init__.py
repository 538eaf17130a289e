"""A drawn driver with exact ground truth, for the demo and the tests."""
