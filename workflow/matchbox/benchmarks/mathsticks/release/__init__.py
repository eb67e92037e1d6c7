"""The published release: its files, its rule and its audit."""
