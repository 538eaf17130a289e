"""Running and steering the analysis, and choosing its models."""
