"""MathSticks: the board, its solver, its pictures and its grading."""
