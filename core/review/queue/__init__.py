"""What an analyst should look at, in what order, and how much of it is done."""
