"""Excel and OpenDocument workbooks, as rows of text."""

import datetime
import io
import re

from .delimited import Row

_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNPACKED_BYTES = 256 * 1024 * 1024
# A worksheet is read as a rectangle, so one stray cell far away would take all the memory.
_MOST_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')


class Formatted(str):
    """A number, date or time. The spreadsheet may have shown it otherwise, as with a currency."""


def is_workbook(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def read_workbook(data: bytes) -> dict[str, list[Row]]:
    """The rows that are not empty, of each visible worksheet. Raises ValueError."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    worksheets = {}
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                table = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                rows = enumerate((list(map(_text, cells)) for cells in table), 1)
                worksheets[sheet.name] = [row for row in rows if any(map(str.strip, row[1]))]
    except ValueError:
        raise
    except Exception as error:  # A damaged zip fails in many ways.
        raise ValueError(f"it cannot be read as a workbook: {error}") from error
    return {name: rows for name, rows in worksheets.items() if rows}


def _check_size(data: bytes) -> None:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {_UNPACKED_BYTES >> 20} MiB")
        for name in filter(lambda name: "worksheets/" in name, archive.namelist()):
            if cells := _FILLED_CELL.findall(archive.read(name)):
                column = max((letters for letters, _ in cells), key=lambda text: (len(text), text))
                row = max(int(digits) for _, digits in cells)
                width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(column)))
                if width * row > _MOST_CELLS:
                    raise ValueError(
                        f"its cells reach to {column.decode()}{row}: delete the far ones"
                    )


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            return Formatted(f"{value:.15g}")
        case datetime.time() | datetime.datetime() if not value.second:
            return Formatted(str(value)[:-3])
    return Formatted(value)
