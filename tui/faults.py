"""The errors that are shown as one line, in the app and on the command line."""

import sqlite3

from retrievegpt.data.errors import RetrieveGPTError
from retrievegpt.tui.plain import one_line

FAULTS = (RetrieveGPTError, sqlite3.Error, OSError)
"""What the world can do to a correct program. Anything else is a bug, and is left to show."""


def describe_fault(error: Exception) -> str:
    if isinstance(error, sqlite3.Error):
        return f"The library's database failed: {error}. `retrievegpt doctor` checks it."
    if isinstance(error, OSError) and error.filename:
        return one_line(f"{error.filename}: {error.strerror}.")
    return one_line(str(error))
