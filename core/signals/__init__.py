"""What is measured in every frame: the one slow stage, so it is stored."""
