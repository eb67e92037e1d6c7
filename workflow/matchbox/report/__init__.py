"""Leaderboards, tables, plots and the HTML report."""
