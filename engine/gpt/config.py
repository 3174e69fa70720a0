"""Reading the settings: flags, then the environment, then config.toml, then the defaults."""

import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from retrievegpt.data.errors import InputError
from retrievegpt.engine.gpt.settings import NUMBERS, GptSettings, Secret

CONFIG_FILE = "config.toml"
MAX_FILE_BYTES = 100_000

_NAMES = [item.name for item in fields(GptSettings)]
_SECRET_VARIABLES = {"api_key": "OPENAI_API_KEY", "base_url": "OPENAI_BASE_URL"}


def load_settings(library_folder: Path, **flags: Any) -> GptSettings:
    """A flag that is None was not given. `template` is the path of a file."""
    given = {name: value for name, value in flags.items() if value is not None}
    values = _from_file(library_folder / CONFIG_FILE) | _from_environment() | given
    if "template" in values:
        values["template"] = _read(Path(values["template"]).expanduser())
    return GptSettings(**values)


def _from_environment() -> dict[str, Any]:
    return {
        name: _parse(name, os.environ[variable])
        for name in _NAMES
        if os.getenv(variable := _SECRET_VARIABLES.get(name, f"RETRIEVEGPT_{name.upper()}"))
    }


def _from_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    import tomllib

    try:
        document = tomllib.loads(Secret(_read(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    table = document.pop("gpt", {})
    if not isinstance(table, dict) or document.keys() & {*_NAMES, "GPT", "openai"}:
        raise InputError(f"In {path}, put the GPT settings under a line that reads [gpt].")
    values: dict[str, Any] = {}
    for name in table:
        if name not in _NAMES:
            raise InputError(f"{path} has no setting {name!r}. It takes: {', '.join(_NAMES)}.")
        if name not in NUMBERS and not isinstance(table[name], str):
            raise InputError(f"In {path}, {name} must be text in quotes.")
        values[name] = _parse(name, table[name]) if isinstance(table[name], str) else table[name]
    if "template" in values:
        values["template"] = path.parent / Path(values["template"]).expanduser()
    return values


def _parse(name: str, text: str) -> str | float:
    if name in NUMBERS:
        # What is not a number stays text, for GptSettings to refuse by name.
        with suppress(ValueError):
            return NUMBERS[name][0](text)
    return Secret(text.strip()) if name in _SECRET_VARIABLES else text.strip()


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES:,} bytes: is it the right file?")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {path}: save it as UTF-8 text.") from None
