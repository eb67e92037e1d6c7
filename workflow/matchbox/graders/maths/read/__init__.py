"""From a reply's text to tokens and clauses."""
