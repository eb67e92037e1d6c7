"""The settings: what they mean, and how they are read."""
