"""Where the driver's face and eyelids are in a picture."""
