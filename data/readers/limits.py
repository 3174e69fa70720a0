"""The most that a read accepts."""

MESSAGE_CHARACTERS = 4_000_000
ID_BYTES = 200
LINE_CHARACTERS = 32_000_000
"""Room for the longest message with every character escaped."""
JSON_DEPTH = 100
ARCHIVE_DEPTH = 3
UNPACKED_RATIO = 200
UNPACKED_FLOOR_BYTES = 64 * 2**20
"""An archive may unpack to UNPACKED_RATIO times its size, or to this if it is more."""
WHOLE_FILE_BYTES = 2**30
"""For what cannot be streamed: a workbook, or a zip inside another archive."""
SHEET_CELLS = 50_000_000

TOO_LONG = f"a message is longer than the limit of {MESSAGE_CHARACTERS:,} characters"
TOO_DEEP = f"the JSON is nested deeper than the limit of {JSON_DEPTH} levels"
TOO_LARGE = "it is larger than the limit of 1 GiB. Unpack it, or save its sheets as CSV"
TOO_MANY_CELLS = f"a sheet spans more than the limit of {SHEET_CELLS:,} cells. Save it as CSV"
