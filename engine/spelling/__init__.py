"""Spelling variants."""
