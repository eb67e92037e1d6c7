"""From tokens to an answer with all its parts."""
