"""A toy benchmark: tell the hour that a clock strikes next."""
