"""Eye-state classifiers that work from stored signals. `interface` defines what each provides."""
