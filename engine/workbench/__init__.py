"""Runs, measures, comparisons and judgments."""
