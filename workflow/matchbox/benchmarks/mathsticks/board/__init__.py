"""Equations, moves, solutions and keys."""
