"""Where the library is kept."""

import os
from pathlib import Path

from platformdirs import user_data_path


def default_home() -> Path:
    home = os.environ.get("RETRIEVEGPT_HOME")
    return Path(home).expanduser() if home else user_data_path("retrievegpt", appauthor=False)
