"""Draw a board, and read one back."""
