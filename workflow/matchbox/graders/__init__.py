"""From a reply and a gold answer to a verdict."""
