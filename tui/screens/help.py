"""The help window, made from the keys that the screen and its panes really have."""

from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from rich.text import Text
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from retrievegpt.tui.screens.dialogs import Reader
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.widgets.lines import as_text

_EVERYWHERE = (("tab", "Go to the next pane"), ("ctrl+p", "Find any command by name"))


def help_for(screen: Screen[Any], inks: Inks) -> Reader:
    paragraphs = []
    kinds = {type(node): node for node in (screen, *screen.query("*"), screen.app)}
    for node in kinds.values():
        keys = [*_keys(node), *(_EVERYWHERE if node is screen.app else ())]
        if not keys:
            continue
        title = "Everywhere" if node is screen.app else getattr(node, "BINDING_GROUP_TITLE", None)
        paragraphs.append(as_text([inks.strong(title or "Keys")]))
        paragraphs += [as_text([inks.accent(f"  {key:<12}"), inks.plain(use)]) for key, use in keys]
        paragraphs.append(Text())
    for node in kinds.values():
        if about := getattr(node, "HELP", None):
            paragraphs += [*map(Text, cleandoc(about).splitlines()), Text()]
    return Reader("Help", paragraphs)


def _keys(node: DOMNode) -> Iterator[tuple[str, str]]:
    for kind in type(node).__mro__:
        if kind.__module__.startswith("retrievegpt."):
            for binding in vars(kind).get("BINDINGS", ()):
                if isinstance(binding, Binding) and (use := binding.tooltip or binding.description):
                    yield binding.key_display or binding.key.split(",")[0], use
