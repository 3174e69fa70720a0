"""The SQLite library: the only copy of anything a user made."""
