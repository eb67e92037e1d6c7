"""From replies to scored records and score files."""
