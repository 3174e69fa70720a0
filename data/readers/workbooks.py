"""The tables in an XLSX, XLS or ODS workbook."""

from collections.abc import Iterator

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.columns import Names, NoTextColumn, cell_text
from retrievegpt.data.readers.files import ZIP, is_office_document, open_zip
from retrievegpt.data.readers.options import excerpt
from retrievegpt.data.readers.source import Allowance, NotMessages, Source, Unreadable
from retrievegpt.data.readers.tables import ROWS_ABOVE_HEADER, Table, best_header, possible_headers

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def is_workbook(source: Source) -> bool:
    return source.head.startswith(_OLD_OFFICE) or is_office_document(source)


def workbook_tables(source: Source, names: Names) -> Iterator[Table]:
    """The table of each sheet that has one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content, source.unit = source.whole(), "row"
    if source.head.startswith(ZIP):
        parts = open_zip(content).infolist()
        if not any(part.filename.startswith("xl/") for part in parts) and (
            b"opendocument.spreadsheet" not in source.head[:100]
        ):
            raise NotMessages("media or documents")
        allowance = source.allowance or Allowance(content.getbuffer().nbytes)
        allowance.spend(sum(part.file_size for part in parts))
        content.seek(0)
    unread: list[str] | None = []
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        for sheet in workbook.sheets_metadata:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            if cells.total_height * cells.width > limits.SHEET_CELLS:
                raise Unreadable(limits.TOO_MANY_CELLS)
            rows = [[cell_text(cell).strip() for cell in row] for row in cells.iter_rows()]
            blank = next((number for number, row in enumerate(rows) if any(row)), 0)
            header = best_header(possible_headers(rows[blank:], names, source))
            if header and sheet.visible == SheetVisibleEnum.Visible:
                unread, start = None, blank + header.row + 1
                source.unit, source.place = f"sheet {excerpt(sheet.name)}, row", start
                yield Table(
                    header, (row for source.place, row in enumerate(rows[start:], start + 1))
                )
            elif rows:
                source.note(f"sheet {excerpt(sheet.name)} is hidden or has no column of text")
                if unread == []:
                    unread = max(rows[:ROWS_ABOVE_HEADER], key=lambda row: sum(map(bool, row)))
    except CalamineError as error:
        if not source.head.startswith(ZIP) and ".xls" not in source.file_name.lower():
            raise NotMessages("media or documents") from error
        raise Unreadable(f"the workbook cannot be read ({error}). Save it again as CSV") from error
    if unread:
        raise NoTextColumn(unread, source)
