"""Tables and files that leave Lidwatch, each with its origin."""
