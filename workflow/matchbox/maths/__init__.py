"""ArXiv-Math: its problems and the boxed-answer grader."""
