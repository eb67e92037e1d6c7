"""Answers that were made elsewhere."""
