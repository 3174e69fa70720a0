"""Records, file readers, the SQLite store and the demo."""
