"""Users' text made safe to print: all of it is shown, and none of it drives the terminal."""

import math

_BIDI_CONTROLS = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = {
    **{code: chr(0x2400 + code) for code in range(0x20)},
    **dict.fromkeys((*range(0x7F, 0xA0), *range(0xD800, 0xE000), *_BIDI_CONTROLS), "\ufffd"),
    **dict.fromkeys(map(ord, "\t\r"), " "),
    **dict.fromkeys(map(ord, "\n\u2028\u2029"), "\n"),
}


def visible(text: str) -> str:
    """Control characters become signs, one for one, so that offsets into the text still hold."""
    return text.translate(_VISIBLE)


def one_line(text: str, length: int | None = None) -> str:
    line = " ".join(visible(text if length is None else text[: 2 * length]).split())
    return line if length is None or len(line) <= length else line[: length - 1] + "…"


def number(value: float, digits: int = 2) -> str:
    return "–" if math.isnan(value) else f"{value:.{digits}f}"
