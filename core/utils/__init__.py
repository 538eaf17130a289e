"""What any program needs of its machine: safe files, a log of faults, and the shipped nets."""
