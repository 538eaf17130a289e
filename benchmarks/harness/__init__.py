"""What the benchmarks are made of. The commands are in the folder above."""
