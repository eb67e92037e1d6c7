"""Any table of problems. ArXiv-Math is a preset."""
