"""Finding the ways in which a collection spells a word."""

from retrievegpt.engine.spelling.speller import Speller, Variants, build_tables

__all__ = ["TABLES_VERSION", "Speller", "Variants", "build_tables"]

TABLES_VERSION = 4
"""Raised whenever the tables or the weights that fill them change, so that caches are rebuilt."""
