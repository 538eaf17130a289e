"""Tables and clips that leave Lidwatch."""
