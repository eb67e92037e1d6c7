"""Every puzzle, and samples of them."""
