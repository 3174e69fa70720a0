from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import read as read
from tests.samples import seeded

BENGALI_DIGITS = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("25/03/24, 9:05 pm - ", "21:05:00"),
        ("3/25/24, 9:05\u202fPM - ", "21:05:00"),
        ("25/03/2024, 12:05 a. m. - ", "00:05:00"),
        ("25/03/2024, 12:05\u00a0p.\u00a0m. - ", "12:05:00"),
        ("25.03.24 21.05 - ", "21:05:00"),
        ("2024-03-25, 21:05 - ", "21:05:00"),
        ("২৫/৩/২৪, ৯:০৫ PM - ", "21:05:00"),
        ("২৫/৩/২৪, রাত ৯:০৫ - ", "21:05:00"),
        ("২৫/৩/২৪, রাত ২:০৫ - ", "02:05:00"),
        ("٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ", "21:05:00"),
        ("[25/03/2024, 21:05:33] ", "21:05:33"),
        ("\u200e[3/25/24, 9:05:33\u202fPM] ", "21:05:33"),
    ],
)
def test_every_header_gives_the_same_message(read, header, time):
    [message] = read(f"{header}Mitali Sen: kal office khola? 9:30 e\n")
    assert (message.author, message.text) == ("Mitali Sen", "kal office khola? 9:30 e")
    assert (message.time, message.thread) == (f"2024-03-25 {time}", None)


def test_android_notices_media_and_deletions_are_counted(read):
    texts = read.texts(
        "25/03/24, 9:00 pm - Messages and calls are end-to-end encrypted. Tap to learn more.\n"
        '25/03/24, 9:01 pm - Tapas changed the group name from "Hyd" to "Hyd: adda"\n'
        "25/03/24, 9:02 pm - Tapas: <Media omitted>\n"
        "25/03/24, 9:03 pm - Tapas: IMG-20240325-WA0001.jpg (file attached)\nei je menu\n"
        "25/03/24, 9:04 pm - Tapas: This message was deleted\n"
        "25/03/24, 9:05 pm - Tapas: 3:55 e <This message was edited>\n"
        "25/03/24, 9:06 pm - Tapas: ami group name changed korini: sotti\n"
    )
    assert texts == ["ei je menu", "3:55 e", "ami group name changed korini: sotti"]
    assert read.tally.skipped == {"system": 2, "media": 1, "deleted": 1}


def test_ios_notices_under_a_name_are_counted(read):
    messages = read(
        "[25/03/24, 21:00:00] Adda: \u200eMessages and calls are end-to-end encrypted.\n"
        "[25/03/24, 21:01:00] Tapas: \u200eTapas added Mitali\n"
        "\u200e[25/03/24, 21:02:00] Tapas: \u200eimage omitted\n"
        "\u200e[25/03/24, 21:02:10] Tapas: \u200e<attached: 00000012-PHOTO.jpg>\n"
        "\u200e[25/03/24, 21:02:20] Tapas: fare.pdf • \u200e2 pages \u200edocument omitted\n"
        "\u200e[25/03/24, 21:03:00] ~\u202fRimi: ei je menu \u200eimage omitted\n"
        "[25/03/24, 21:04:00] Tapas: \u200eThis message was deleted.\n"
    )
    assert [(m.author, m.text) for m in messages] == [("Rimi", "ei je menu")]
    assert read.tally.skipped == {"system": 2, "media": 3, "deleted": 1}


def test_lines_that_look_like_headers_stay_in_their_message(read):
    text = (
        "train list\n\n26/03/24 - Falaknuma\n[26/03/24, 10:00:00] Rimi: copied\n"
        "27.03.24, 15:55 - Konark: late\n14/04/24, 3:55 pm - East Coast"
    )
    chat = f"25/03/24, 9:05 pm - Tapas: {text}\n25/03/24, 9:06 pm - Rimi: ok\n"
    assert read.texts(chat) == [text, "ok"]


def test_a_chat_is_not_taken_for_a_sheet_nor_a_sheet_for_a_chat(read):
    line = "25/03/24, 9:05 pm - Rimi: name, message"
    assert read.texts(f"{line}\n") == ["name, message"]
    assert read.texts(f'id,text\n1,"copied\n{line}"\n') == [f"copied\n{line}"]


def chat_on(*days):
    return "".join(f"{day}, 10:00 - Rimi: din {number}\n" for number, day in enumerate(days))


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["03/04/24", "13/04/24"], "2024-04-03"),
        (["03/04/24", "03/13/24"], "2024-03-04"),
        (["11/03/24", "02/04/24"], "2024-03-11"),
        (["03/11/24", "04/02/24"], "2024-03-11"),
        (["24/03/25", "24/03/26", "24/04/02"], "2024-03-25"),
        (["05/05/24"], "2024-05-05"),
    ],
)
def test_date_order_comes_from_the_values_then_from_time_running_forward(read, days, first):
    assert read(chat_on(*days))[0].time == f"{first} 10:00:00"


def test_an_open_date_order_is_asked_for(read):
    chat = chat_on("03/04/24", "04/04/24")
    assert "line 1: 03/04/24 may be day or month first" in read.refusal(chat)
    assert read(chat, date_order="mdy")[0].time == "2024-03-04 10:00:00"
    assert "line 2: 25/03/24" in read.refusal(chat_on("01/03/24", "25/03/24"), date_order="mdy")


line = st.text("abko আমি😀:-/[]<,'\"19", min_size=1, max_size=20).map(str.strip).filter(bool)
said = st.tuples(
    st.integers(0, 3000),
    st.sampled_from(["Rimi", "+91 98", "তাপস"]),
    st.lists(line, min_size=1, max_size=3),
)


@seeded
@given(
    st.lists(said, min_size=1, max_size=8),
    st.sampled_from(["%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%d"]),
    st.sampled_from(["{}, %H:%M - ", "{} %I:%M\u202f%p - ", "[{}, %I:%M:%S %p] "]),
    st.sampled_from([{}, BENGALI_DIGITS]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_chat_is_read_back(read, entries, day, header, digits, end):
    moment, chat, expected = datetime(2024, 3, 25), "", []
    for minutes, author, lines in entries:
        moment += timedelta(minutes=minutes)
        stamp = moment.strftime(header.format(day)).translate(digits)
        chat += f"{stamp}{author}: {end.join(lines)}{end}"
        expected.append((str(moment), author, "\n".join(lines)))
    order = "".join(letter for letter in day.lower() if letter in "dmy")
    assert [(m.time, m.author, m.text) for m in read(chat, date_order=order)] == expected
