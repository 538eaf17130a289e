"""A recording's review: the model's states with the reviewer's corrections over them."""
