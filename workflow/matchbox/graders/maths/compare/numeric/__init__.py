"""What an expression comes to, at points chosen to tell two expressions apart."""
