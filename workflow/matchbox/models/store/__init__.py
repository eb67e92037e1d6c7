"""The append-only store of paid answers."""
