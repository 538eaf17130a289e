"""Eye closure from 24x24 patches, after Liu, Tan and Chen. This part only predicts."""
