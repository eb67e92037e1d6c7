"""Which puzzles a benchmark asks: their source, and the selection from it."""
