"""Read a model's reply, and judge it."""
