"""Eye signals that another tool measured: OpenFace output and tables of eyelids."""
