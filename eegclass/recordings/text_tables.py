"""Tables as people save them: where the header and the rows are, and the cells' values."""

import csv
import io
import re
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.recordings.spreadsheets import is_spreadsheet, sheet_lengths, sheet_text
from eegclass.text import decoded
from eegclass.work import progress, require_memory

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_FRACTION = {mark: re.compile(rf"[-+]?\d*[{mark}]\d+(e[-+]?\d+)?", re.I) for mark in ".,"}
MISSING = ["", "nan", "NaN", "NAN", "n/a", "N/A", "NA", "#N/A", "NULL", "null"]
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?", re.I)
# "#3" and a spreadsheet's "#DIV/0!" are cells.
COMMENT = re.compile(r"%|#(?!\d|[A-Z/0]+[!?]|N/A)")
_UNIT_CELL = re.compile(
    r"[(\[]?([munµμ]?[vs]|sec\w*|\w*volts?|samples?|a\.?u\.?|n/a|[-–]*)[)\]]?", re.I
)
_EMOTIV_TITLE = "title:"  # starts a line of as many cells as a header
_GLANCE_BYTES, _GLANCE_LINES = 2**21, 200


@dataclass(frozen=True)
class TableLayout:
    delimiter: str
    decimal: str
    titles: str  # the lines above the header
    names: list[str]  # empty if there is no header
    first_line: int  # of the data, counted from 0
    rows: list[list[str]]  # the first rows of data
    sheet: str | None = None  # of a workbook

    @property
    def width(self) -> int:
        return max(len(self.names), *map(len, self.rows), 1)

    def with_header(self) -> "TableLayout":
        """For a table whose first row is known to be the header, though no numbers show it."""
        return replace(self, names=self.rows[0], rows=self.rows[1:], first_line=self.first_line + 1)


def glance(path: Path, sheet: str | None = None) -> TableLayout:
    """The layout of a table, from its first lines. `sheet` defaults to a workbook's longest."""
    if is_spreadsheet(path):
        if sheet is None:
            lengths = sheet_lengths(path)
            sheet = max(lengths, key=lambda name: lengths[name])
        lines, delimiter = sheet_text(path, sheet, _GLANCE_LINES).splitlines(), "\t"
    else:
        lines = _first_lines(path)
        delimiter = _delimiter(lines)
    rows = [cells_of(line, delimiter) for line in lines]
    first = _first_data_row(path, rows)
    names, header = _header(rows, first)
    data = [row for row in rows[first:] if any(row) and not COMMENT.match(row[0])]
    decimal = _decimal(path, data, delimiter)
    return TableLayout(delimiter, decimal, "\n".join(lines[:header]), names, first, data, sheet)


def text_of(path: Path, layout: TableLayout) -> str:
    """All lines of a table."""
    return sheet_text(path, layout.sheet) if layout.sheet else decoded(path.read_bytes())


def _first_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        start = file.read(_GLANCE_BYTES)
    head = b"\n".join(start.split(b"\n", _GLANCE_LINES)[:_GLANCE_LINES])
    if len(head) < len(start) and b"\0" in head:  # UTF-16 is cut between pairs of bytes
        head = head[: len(head) // 2 * 2]
    text = decoded(head)
    if "\0" in text:
        raise InputError(f"{path.name} is not a text table. Save it as CSV in UTF-8.")
    lines = re.split(r"\r\n|\n|\r", text, maxsplit=_GLANCE_LINES)[:_GLANCE_LINES]
    return lines[:-1] if len(head) == _GLANCE_BYTES else lines


def _delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    body = [line for line in lines if re.search(r"\w", line) and not COMMENT.match(line)][-8:]
    possible = [mark for mark in "\t;,|" if sum(mark in line for line in body) > len(body) / 2]
    if len(possible) < 2:
        return "".join(possible) or " "
    sample = "\n".join(line[:400] for line in body)
    dialect = Detector().detect(sample, delimiters=possible)
    # Beside another separator, commas that stand only between digits are decimal marks.
    unquoted = re.sub(r'"[^"]*"', "", sample)
    if not dialect or not dialect.delimiter or not re.search(r"\D,|,\D", unquoted):
        return next((mark for mark in possible if mark in unquoted), possible[0])
    return str(dialect.delimiter)


def cells_of(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _numbers_in(row: list[str]) -> set[int]:
    return {column for column, cell in enumerate(row) if _NUMBER.fullmatch(cell)}


def _first_data_row(path: Path, rows: list[list[str]]) -> int:
    """The first row that has numbers where the last rows have them."""
    filled = [i for i, row in enumerate(rows) if any(row) and not COMMENT.match(row[0])]
    if not filled:
        raise InputError(f"{path.name} holds no rows. Export the table again.")
    last = [found for i in filled[-9:] if (found := _numbers_in(rows[i]))]
    numeric = {c for c in set().union(*last) if sum(c in found for found in last) > len(last) / 2}
    for index in filled:
        row = rows[index]
        counting = [cell for cell in row if cell.isdecimal()]
        if index == filled[0] and len(counting) > max(2, len(row) - 3):
            start = int(counting[0])
            if start < 2 and counting == [str(start + n) for n in range(len(counting))]:
                continue  # columns named 0, 1, 2, …
        if not numeric or len(_numbers_in(row) & numeric) > len(numeric) / 2:
            return _with_faulty_rows(rows, filled, index)
    return filled[0]


def _with_faulty_rows(rows: list[list[str]], filled: list[int], first: int) -> int:
    """Rows above `first` are data too if they resemble it and a header is left above."""
    below = {pair for row in rows[first:] for pair in enumerate(row) if pair[1]}
    for index in reversed([index for index in filled if index < first]):
        like_data = _numbers_in(rows[index]) or not below.isdisjoint(enumerate(rows[index]))
        if not (like_data or set(rows[index]) <= set(MISSING)) or not _wide(rows, index, first):
            break
        first = index
    return first


def _wide(rows: list[list[str]], stop: int, first: int) -> list[int]:
    """The lines before `stop` that fill enough cells to be the header of the rows from `first`."""
    width = max(sum(map(bool, row)) for row in rows[first : first + 9])
    least = max(1, min(width, max(2, width / 2)))
    wide = [index for index in range(stop) if sum(map(bool, rows[index])) >= least]
    return [index for index in wide if not rows[index][0].startswith(_EMOTIV_TITLE)]


def _header(rows: list[list[str]], first: int) -> tuple[list[str], int]:
    """The column names and their line. A row of units below the names joins them."""
    wide = _wide(rows, first, first)
    if not wide:
        return [], first
    units: list[str] = []
    last = max(index for index in range(first) if any(rows[index]))
    if wide[0] < last and all(map(_UNIT_CELL.fullmatch, rows[last])):
        units, wide = [unit.strip("()[]-–") for unit in rows[last]], _wide(rows, last, first)
    names = rows[wide[-1]]
    if COMMENT.match(names[0]) and len(names) != len(rows[first]):
        return [], first
    pairs = zip([names[0].lstrip("#% "), *names[1:]], [*units, *[""] * len(names)], strict=False)
    return [f"{name} ({unit})" if unit else name for name, unit in pairs], wide[-1]


def _decimal(path: Path, rows: list[list[str]], delimiter: str) -> str:
    numbers = [cell for row in rows for cell in row if _NUMBER.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    comma_last = sum(cell.rfind(",") > cell.rfind(".") for cell in numbers)
    point_last = sum(cell.rfind(".") > cell.rfind(",") for cell in numbers)
    if comma_last <= point_last:
        return "."
    if delimiter != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(
            f'In {path.name}, "{commas[0]}" may hold a decimal comma or a thousands separator. '
            "Save the table with decimal points and no separators."
        )
    return ","


def lines_of(path: Path, layout: TableLayout) -> io.TextIOWrapper:
    """The table as an open file, with any kind of line end."""
    size = path.stat().st_size
    require_memory(5 * size, f"Reading {path.name}", "Export it as EDF, which is read in parts.")
    return io.TextIOWrapper(io.BytesIO(text_of(path, layout).encode()), encoding="utf-8")


def load_rows(path: Path, layout: TableLayout, *, as_text: bool = False) -> Any:
    """The rows as a DataFrame with numbered columns, indexed by their line in the file."""
    import pandas as pd

    chunks = []
    with lines_of(path, layout) as file:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        try:
            for _ in islice(iter(file.readline, ""), layout.first_line):
                pass
            for chunk in pd.read_csv(
                file,
                sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
                decimal=layout.decimal,
                names=range(layout.width),
                dtype=str if as_text else None,
                na_values=MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                chunksize=max(100, 200_000 // layout.width),
            ):
                progress("Reading", file.tell() / size)
                chunks.append(chunk)
        except pd.errors.ParserError as error:
            line = re.search(r"(?:line|row) (\d+)", str(error))
            place = f"Line {int(line[1]) + layout.first_line}" if line else "A line"
            raise InputError(
                f"{place} of {path.name} has too many cells or an unclosed quote. Correct it."
            ) from None
    frame = pd.concat(chunks, ignore_index=True)
    frame.index += layout.first_line + 1
    if frame[0].dtype.kind not in "fiub":
        frame = frame[~frame[0].astype(str).str.match(COMMENT.pattern, na=False)]
    for column in range(len(layout.names), layout.width) if layout.names else ():
        if (line := frame[column].first_valid_index()) is not None:
            raise InputError(
                f"Line {line} of {path.name} has more cells than the header has names. "
                "Name every column, and quote cells that hold the separator."
            )
    return frame


def as_numbers(column: Any, decimal: str) -> NDArray[np.float64]:
    """A column's values, with NaN for every cell that is no number."""
    import pandas as pd

    if column.dtype.kind not in "fiub":
        mixed = _has_other_mark(column, decimal)
        column = column.map(lambda cell: _plain_number(cell, decimal, mixed), na_action="ignore")
    return np.array(pd.to_numeric(column, errors="coerce"), dtype=float)


def _has_other_mark(column: Any, decimal: str) -> bool:
    """Whether a cell has the other decimal mark where it cannot separate thousands."""
    fraction = _FRACTION["." if decimal == "," else ","]
    cells = (cell.strip() for cell in column.to_numpy() if isinstance(cell, str))
    return any(fraction.fullmatch(cell) and not _THOUSANDS.fullmatch(cell) for cell in cells)


def _plain_number(cell: Any, decimal: str, mixed: bool) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.strip().replace("−", "-")
    if mixed:
        return cell.replace(",", ".")
    return cell.translate({ord(","): ".", ord("."): ","}) if decimal == "," else cell


def numbers(path: Path, name: str, column: Any, decimal: str) -> NDArray[np.float64]:
    """A column that must hold numbers. Only empty cells become NaN."""
    values = as_numbers(column, decimal)
    for line, cell in column[np.isnan(values)].dropna().items():
        if str(cell).strip().lower() not in ("", "nan", "n/a", "na"):
            raise InputError(
                f'Line {line} of {path.name} has "{str(cell)[:40]}" under {name}, which is not a '
                f"plain number such as 1234{decimal}5. Correct that cell or leave it empty."
            )
    return values


def seconds_per(words: str) -> float | None:
    """The unit of time that a column's name states, such as "onset ms"."""
    units = {
        1e-6: r"[uµμ]s|microsec\w*",
        1e-3: r"ms|msecs?|millis\w*",
        1.0: r"s|secs?|seconds?",
        60.0: r"min|minutes",
    }
    return next((size for size, unit in units.items() if re.search(rf"\b({unit})\b", words)), None)
