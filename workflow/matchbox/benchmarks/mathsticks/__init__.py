"""MathSticks: the only package that knows what a matchstick is."""
