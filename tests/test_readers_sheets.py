import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrievegpt.data.records import Message
from tests.samples import read as read
from tests.samples import seeded

ROWS = [
    ["Comment ID", "Author Name", "Comment Text", "Created Time", "Parent Comment"],
    [1, "José", "tren kobe, “Falaknuma”?\njanaben", datetime(2024, 3, 25, 21, 5), None],
    [2, "Rimi", "3:55; roj", datetime(2024, 3, 25, 21, 6), 1],
]
MESSAGES = [
    Message("1", ROWS[1][2], "1", author="José", time="2024-03-25 21:05:00"),
    Message("2", "3:55; roj", "1", author="Rimi", time="2024-03-25 21:06:00", reply_to="1"),
]


def delimited(rows, separator=",", **dialect):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, **dialect).writerows(rows)
    return content.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separators_and_encodings(read, separator, encoding):
    assert read(delimited(ROWS, separator).encode(encoding)) == MESSAGES


@pytest.mark.parametrize("save", [delimited, workbook])
def test_titles_gaps_totals_and_letter_case(read, save):
    header = [f" {name.upper()} " for name in ROWS[0]]
    rows = [
        [],
        ["Comments"],
        ["Exported", "today"],
        [],
        header,
        ROWS[1],
        [None] * 5,
        ROWS[2],
        ["Total"],
    ]
    assert read(save(rows)) == MESSAGES


def test_every_sheet_with_messages_is_read(read):
    assert read(workbook([["about", 1]], ROWS[:2], [ROWS[0], ROWS[2]])) == MESSAGES


def test_a_rare_encoding_can_be_named(read):
    assert read.texts("text\nпривет\n".encode("cp1251"), encoding="cp1251") == ["привет"]
    assert "--encoding takes" in read.refusal("text\nha\n", encoding="hex")


def test_numbered_comments_and_replies(read):
    header = [None, None, "Name (click to view profile)", "Profile ID", "Date", "Likes", "Comment"]
    rows = [
        *[["Source", "a post"]] * 6,
        header,
        [1, None, "Rimi", "ID: 5", "25/03/24 21:05:00", 0, "kobe?"],
        [None, "1-1", "Tapas", "ID: 6", "01/04/24 21:06:00", 2, "kal"],
        [2, None, "Tapas", "ID: 6", "01/04/24 21:07:00", 0, "onno kotha"],
    ]
    question, reply, other = read(workbook(rows))
    assert (reply.thread, reply.reply_to, other.thread) == (question.id, question.id, other.id)
    assert (reply.author, reply.time) == ("Tapas", "2024-04-01 21:06:00")


def test_threads_open_with_their_post_whatever_the_order_of_rows(read):
    sheet = "id,parent_id,text\nc,b,thanks\nb,a,kal\na,0,\nx,y,ghure\ny,x,phire\nz,post,ha\n"
    assert [(m.id, m.thread) for m in read(sheet)] == [
        ("a", "a"),
        ("c", "a"),
        ("b", "a"),
        ("x", "x"),
        ("y", "x"),
        ("z", "post"),
    ]
    newest_first = "post id,date,text\np,2024-03-26,kal\np,2024-03-25,kobe?\n"
    assert read.texts(newest_first) == ["kobe?", "kal"]


def test_a_parent_may_be_named_by_its_text(read):
    question, reply = read("comment,parent comment\nkobe?,\nkal,kobe?\n")
    assert reply.thread == reply.reply_to == question.id


def test_date_and_time_in_two_columns(read):
    assert read("Date,Time,Message\n25/03/2024,9:05 pm,ha\n")[0].time == "2024-03-25 21:05:00"


def test_doubts_name_the_option_that_settles_them(read):
    assert "'Message' or 'Comment'. Choose with --column" in read.refusal("Message,Comment\na,b\n")
    assert read.texts("Message,Comment\na,b\n", columns={"text": "comment"}) == ["b"]
    assert "'ke', 'kotha'" in read.refusal("ke,kotha\nRimi,ha\n")
    assert "'ke', 'kotha'" in read.refusal(workbook([["ke", "kotha"], ["Rimi", "ha"]]))
    assert "author=nam" in read.refusal("ke,text\nRimi,ha\n", columns={"author": "nam"})
    assert "text=kota" in read.refusal("ke,text\nRimi,ha\n", columns={"text": "kota"})
    assert "line 2: 03/04/2024 may be" in read.refusal("text,date\nha,03/04/2024\n")


@pytest.mark.parametrize(
    ("row", "cause"), [("2,ha, na", "has 3 cells"), ('2,"ha\n3,na', "not closed"), (",ha", "no id")]
)
def test_a_broken_row_is_named(read, row, cause):
    refusal = read.refusal(f'id,text\n1,"dui\nline"\n{row}\n')
    assert "line 4: " in refusal and cause in refusal


def test_quotation_marks_in_unquoted_files_are_text(read):
    assert read.texts('id\ttext\n1\t"ha\n2\tbollo"\n3\t"na" to\n') == ['"ha', 'bollo"', '"na" to']
    assert read.texts('text\nha, na\n"ki" bolo\n') == ["ha, na", '"ki" bolo']


cell = st.text("ab কি😀,;|\t\n\"'=", min_size=1, max_size=12).map(str.strip).filter(bool)


@seeded
@given(
    st.lists(st.tuples(cell, cell), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_sheet_is_read_back(read, rows, separator, quoting):
    messages = read(delimited([("Name", "Comment"), *rows], separator, quoting=quoting))
    assert [(m.author, m.text) for m in messages] == rows
