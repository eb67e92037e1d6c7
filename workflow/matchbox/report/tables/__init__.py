"""Tables of scores, as text for the terminal and Markdown."""
