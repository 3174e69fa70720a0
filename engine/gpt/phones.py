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
_WEAK_CUE = re.compile(r"(?:\b(?:no|num|number|nombor)|নম্বর|নাম্বার)[^\d]{0,8}$", re.IGNORECASE)
_MONEY = re.compile(r"(?:\b(?:rs|inr|tk|bdt|qr|qar|usd)\.?|[₹৳$€£]) ?$", re.IGNORECASE)
_MOBILE = re.compile(r"(?:0|(?:00?)?91)?[6-9]\d{9}|(?:(?:00)?88)?01[3-9]\d{8}")
"""India's, then Bangladesh's."""
_DIALLED = re.compile(r"(?:0|91)[1-9]\d{8,9}|00[1-9]\d{7,13}")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]\d[01]\d(?:19|20)\d\d")
_LEAST_DIGITS = 7
_MOST_DIGITS = 15


def mask_phones(text: str) -> str:
    """The text, whose white space is single spaces, with a placeholder for each phone number."""
    return _RUN.sub(_mask_run, text)


def _mask_run(match: re.Match[str]) -> str:
    """A run of digit groups may hold several numbers, or a number and then a price."""
    run = match[0]
    if not match["run"] or len(run) < _LEAST_DIGITS:
        return run
    groups = list(_GROUP.finditer(run))
    digits = ["".join(str(int(digit)) for digit in group[2]) for group in groups]
    before = match.string[max(0, match.start() - 32) : match.start() + run.startswith(" ")]
    short = sum(map(len, digits)) < 10
    cued = bool(_CUE.search(before) or (short and _WEAK_CUE.search(before)))
    # An amount, or the tail of a reference such as NCT01295827.
    if short and (_MONEY.search(before) or (before[-1:].isalnum() and not cued)):
        return run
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
    spans = [span for span in spans if _LEAST_DIGITS <= sum(map(len, span)) <= _MOST_DIGITS]
    found = [span for span in spans if _is_mobile(span, plus or cued, dotted)]
    found += [span for span in spans if _has_phone_shape(span, cued and not plus, dotted)]
    if spans and (plus or (cued and not _is_list(spans[-1], dotted))):
        found.append(spans[-1])
    return len(found[0]) if found else 0


def _is_mobile(groups: list[str], expected: bool, dotted: bool) -> bool:
    if not _MOBILE.fullmatch("".join(groups)):
        return False
    times = dotted and any(len(group) < 3 for group in groups[1:])
    return len(groups) == 1 or (not times and (expected or not _are_prices(groups)))


def _has_phone_shape(groups: list[str], cued: bool, dotted: bool) -> bool:
    number, shape = "".join(groups), tuple(map(len, groups))
    if len(groups) == 1:
        plain = number.endswith("0000") or _COMPACT_DATE.fullmatch(number)
        return cued or (len(number) >= 8 and not plain)
    dialled = min(shape[1:]) >= 3 and _DIALLED.fullmatch(number)
    return bool(dialled or shape == (3, 3, 4)) and not _is_list(groups, dotted)


def _is_list(groups: list[str], dotted: bool) -> bool:
    """Of prices, of train numbers (five digits each), or of times such as 6.30."""
    lengths = set(map(len, groups))
    return _are_prices(groups) or lengths == {5} or (dotted and max(lengths) <= 2)


def _are_prices(groups: list[str]) -> bool:
    return all(
        group.endswith(("000", "500", "999") if len(group) > 4 else ("0", "99")) for group in groups
    )
