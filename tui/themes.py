"""The app's colours, the inks that rows are painted with, and the remembered choice."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.theme import Theme

from retrievegpt.data.home import default_home

DARK = Theme(
    "retrievegpt-dark",
    primary="#5fb3c9",
    secondary="#3d7f94",
    accent="#f2b661",
    success="#7fc98b",
    warning="#f2b661",
    error="#ef7d7d",
    foreground="#dde3ea",
    background="#12161d",
    surface="#181e27",
    panel="#232b38",
)
LIGHT = Theme(
    "retrievegpt-light",
    primary="#17697f",
    secondary="#3d7f94",
    accent="#b3600a",
    success="#2b7a3d",
    warning="#b3600a",
    error="#b83232",
    foreground="#1f2630",
    background="#fbfaf6",
    surface="#f3f1ea",
    panel="#e6e3d8",
    dark=False,
)
SHADES = 5


class Ink(NamedTuple):
    style: Style

    def __call__(self, text: str) -> Segment:
        return Segment(text, self.style)


class Inks:
    """A theme as ready-made styles: rows are painted at every keystroke, with nothing to parse."""

    def __init__(self, variables: dict[str, str]) -> None:
        paper = Color.parse(variables["background"])

        def mixed(name: str, strength: float = 1) -> Color:
            return paper.blend(Color.parse(variables[name]), strength, 1)

        def ink(name: str, strength: float = 1, bold: bool | None = None) -> Ink:
            return Ink(Style(color=mixed(name, strength).rich_color, bold=bold))

        def wash(name: str, strength: float) -> Style:
            return Style(bgcolor=mixed(name, strength).rich_color)

        self.plain = ink("foreground")
        self.strong = ink("foreground", bold=True)
        self.muted = ink("foreground", 0.7)
        self.faint = ink("foreground", 0.5)
        self.primary = ink("text-primary")
        self.good = ink("text-success")
        self.bad = ink("text-error")
        self.accent = ink("text-accent")
        self.match = Ink(self.accent.style + Style(underline=True))
        self.cursor = wash("primary", 0.3)
        self.linked_cursor = wash("primary", 0.14)
        self.shades = [Style(), *(wash("primary", 0.1 * step) for step in range(1, SHADES))]


def remembered_theme() -> str:
    try:
        return _theme_file().read_text(errors="replace").strip()
    except OSError:
        return DARK.name


def remember_theme(name: str) -> None:
    with suppress(OSError):
        _theme_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _theme_file().touch(mode=0o600)
        _theme_file().write_text(name)


def _theme_file() -> Path:
    """Not in the database: the first frame is painted before the library is opened."""
    return default_home() / "theme"
