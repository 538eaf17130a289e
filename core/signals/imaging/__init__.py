"""How pictures are shown. Nothing here reaches an analysis or an export."""
