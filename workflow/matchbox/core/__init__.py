"""What every package shares: the nouns, errors, files and users' tables."""
