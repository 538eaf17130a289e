"""From signals to the model's eye state for every frame."""
