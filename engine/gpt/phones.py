"""Telling phone numbers from train numbers, prices, times and dates, in digits of any script."""

import re

PLACEHOLDER = "[phone]"

_GAP = r"(?: ?[-–—‐‑−] ?|[ ._]|\) ?-?| ?\()"
_DATE = r"(?:\d{1,2}[-./]\d{1,2}[-./](?:\d{4}|\d\d)|\d{4}[-./]\d{1,2}[-./]\d{1,2})(?![-./]?\d)"
_RUN = re.compile(rf"{_DATE}|(?P<run>\(?\+? ?\d+(?:{_GAP}(?!(?<= ){_DATE})\d++(?!:\d))*)")
_GROUP = re.compile(r"(\(?\+ ?|\((?=\d+\)))?(\d+)")
_CUE = re.compile(
    r"(?:\b(?:call|cell|contact|fax|fone?|helpline|landline|mob|mobile|ph|phn|phone|tel|telephone"
    r"|whats ?app|wp)\b|ফোন|মোবাইল|যোগাযোগ)[^\d]{0,20}$",
    re.IGNORECASE,
)
_MONEY = re.compile(r"(?:\b(?:rs|inr|tk|bdt|qr|qar|usd)\.?|[₹৳$€£]) ?$", re.IGNORECASE)
_MOBILE = re.compile(r"(?:0|(?:00?)?91)?[6-9]\d{9}|(?:(?:00)?88)?01[3-9]\d{8}")
"""India's, then Bangladesh's."""
_DIALLED = re.compile(r"(?:0|91)[1-9]\d{8,9}|00[1-9]\d{7,13}")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]\d[01]\d(?:19|20)\d\d")
_MOST_DIGITS = 15


def mask_phones(text: str) -> str:
    """The text, whose white space is single spaces, with a placeholder for each phone number."""
    return _RUN.sub(_mask_run, text)


def _mask_run(match: re.Match[str]) -> str:
    """A run of digit groups may hold several numbers, or a number and then a price."""
    run = match[0]
    if not match["run"] or len(run) < 7:
        return run
    before = match.string[max(0, match.start() - 32) : match.start() + run.startswith(" ")]
    if _MONEY.search(before) and len(run.strip()) < 10:
        return run
    cued = bool(_CUE.search(before))
    groups = list(_GROUP.finditer(run))
    digits = ["".join(str(int(digit)) for digit in group[2]) for group in groups]
    masked, copied, first = [], 0, 0
    while first < len(groups):
        plus = "+" in (groups[first][1] or "")
        size = _phone_size(digits[first : first + _MOST_DIGITS], plus, cued, "." in run)
        if size:
            masked += [run[copied : groups[first].start()], PLACEHOLDER]
            copied = groups[first + size - 1].end()
        first += size or 1
    return "".join(masked) + run[copied:]


def _phone_size(groups: list[str], plus: bool, cued: bool, dotted: bool) -> int:
    """How many of the leading groups make a phone number; 0 if they make none."""
    spans = [groups[:size] for size in range(1, len(groups) + 1)]
    spans = [span for span in spans if 7 <= sum(map(len, span)) <= _MOST_DIGITS]
    for span in spans:
        if _has_phone_shape(span, plus or cued, dotted):
            return len(span)
    clock_times = dotted and max(map(len, groups)) <= 2
    if spans and (plus or (cued and not clock_times and not _is_round(spans[-1]))):
        return len(spans[-1])
    return 0


def _has_phone_shape(groups: list[str], expected: bool, dotted: bool) -> bool:
    number, shape = "".join(groups), tuple(map(len, groups))
    if len(groups) == 1:
        if _MOBILE.fullmatch(number) or expected:
            return True
        return (
            len(number) >= 8 and not number.endswith("0000") and not _COMPACT_DATE.fullmatch(number)
        )
    if _is_round(groups) and not expected:
        return False
    long_groups = min(shape[1:]) >= 3
    if _MOBILE.fullmatch(number):
        return long_groups or not dotted
    # Two five-digit groups that are no mobile number are a train and its return.
    return shape == (3, 3, 4) or (
        long_groups and shape != (5, 5) and bool(_DIALLED.fullmatch(number))
    )


def _is_round(groups: list[str]) -> bool:
    """As in a range of prices, or a list of times."""
    return all(group.endswith(("00", "50") if len(group) > 4 else ("0", "5")) for group in groups)
