"""A table as plain rows, and as a CSV, Excel or LaTeX file, a DataFrame or text to paste."""

import csv
import io
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass import work
from eegclass.errors import InputError, one_of
from eegclass.files import spelled_out, utf8
from eegclass.words import counted, with_minus

Cells = Sequence[Any]  # text, numbers, and None for an empty cell
NUMBERS_AT_ONCE = 10_000  # formatting them holds the GIL for a few ms
_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?\Z)[=+@-]")
EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_384
LATEX_ROWS = 10_000
ONE_PAGE = 45  # rows
_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[*`"},  # these would alter \\ or !
        **{chr(code): " " for code in range(32)},
        **{chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "−": "$-$",
        "μ": r"$\mu$",
    }
)


@dataclass(frozen=True, eq=False)
class Blocks(Sequence[Cells]):
    """Rows that repeat the same trials under each head, and differ only in their numbers.

    A row is its block's head, then its trial's `before`, its numbers and its trial's `after`.
    """

    heads: Sequence[Cells]
    before: Sequence[Cells]
    numbers: Callable[[int], NDArray[np.floating]]  # of a block: (trials, columns)
    formats: Sequence[str]  # of those columns, such as "%r"
    after: Sequence[Cells]

    def __len__(self) -> int:
        return len(self.heads) * len(self.before)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        block, trial = divmod(range(len(self))[index], len(self.before))
        numbers = self.numbers(block)[trial].tolist()
        return *self.heads[block], *self.before[trial], *numbers, *self.after[trial]

    def __iter__(self) -> Iterator[Cells]:
        for block, head in enumerate(self.heads):
            rows = zip(self.before, self.numbers(block).tolist(), self.after, strict=True)
            yield from ((*head, *before, *numbers, *after) for before, numbers, after in rows)

    def csv(self) -> Iterator[bytes]:
        """The trials' text is quoted once, into templates that each block fills in."""

        def literal(cells: Cells) -> str:
            return _lines([cells])[:-1].replace("%", "%%")

        middle, step = ",".join(self.formats), max(1, NUMBERS_AT_ONCE // len(self.formats))
        lines = [
            f",{literal(before)},{middle},{literal(after)}\n"
            for before, after in zip(self.before, self.after, strict=True)
        ]
        for block, head in enumerate(self.heads):
            work.progress("Writing tables", block / len(self.heads))
            numbers, lead = self.numbers(block), literal(head)
            for start in range(0, len(lines), step):
                template = lead + lead.join(lines[start : start + step])
                yield utf8(template % tuple(numbers[start : start + step].ravel().tolist()))


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # for a file name, such as "auc"
    columns: Sequence[str]
    rows: Sequence[Cells]

    def without(self, *columns: str) -> "Table":
        kept = [number for number, name in enumerate(self.columns) if name not in columns]
        names, *rows = ([row[number] for number in kept] for row in [self.columns, *self.rows])
        return Table(self.name, names, rows)

    def csv(self) -> bytes:
        if isinstance(self.rows, Blocks):
            return b"".join([utf8(_lines([self.columns])), *self.rows.csv()])
        return utf8(_lines(chain([self.columns], self.rows)))

    def pasted(self, decimal: str = ".") -> str:
        """Tab-separated text for a spreadsheet that uses this decimal mark."""
        rows = (
            [f"{v:.10g}".replace(".", decimal) if isinstance(v, float) else _inert(v) for v in row]
            for row in [self.columns, *self.rows]
        )
        return spelled_out(_lines(rows, "\t", lambda value: value))

    def frame(self) -> Any:
        import pandas as pd

        rows = [list(map(_for_pandas, row)) for row in self.rows]
        return pd.DataFrame(rows, columns=list(map(spelled_out, self.columns)))

    def printed(self) -> list[list[str]]:
        """The cells as a reader wants them: rounded, and with a true minus sign."""
        return [list(map(printed, row, self.columns)) for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds no text."""
        columns = zip(*self.rows, strict=True) if self.rows else [()] * len(self.columns)
        return [not any(isinstance(value, str) for value in column) for column in columns]


def _for_pandas(value: Any) -> Any:
    if isinstance(value, str):
        return spelled_out(value)
    return np.nan if value is None else value


def _inert(value: Any) -> Any:
    """An apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(cell: str) -> str:
    """A name from one of our own tables, without the apostrophe that `_inert` gave it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _lines(rows: Iterable[Cells], delimiter: str = ",", safe: Callable[[Any], Any] = _inert) -> str:
    stream = io.StringIO()
    # With this terminator the writer also quotes a lone carriage return within a name.
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\r\n")
    for number, row in enumerate(rows):
        if not number % 1000:
            work.checkpoint()
        writer.writerow(map(safe, row))
        stream.seek(stream.tell() - 2)
        stream.write("\n")
    stream.truncate()
    return stream.getvalue()


def printed(value: Any, column: str) -> str:
    if not isinstance(value, float | np.floating):
        return "" if value is None else str(value)
    value = float(value)
    if column.split("_")[0] == "p" and value < 0.001:
        return "< 0.001"
    tiny = 0 < abs(value) < 0.001 and column in ("weight", "pattern")
    return with_minus(f"{value:.2e}" if tiny else f"{round(value, 3) + 0:.3f}")


def excel(table: Table) -> bytes:
    """Every cell has its type, so no name turns into a formula, a number or a date."""
    import xlsxwriter

    if len(table.rows) > EXCEL_ROWS or len(table.columns) > EXCEL_COLUMNS:
        raise InputError(
            f"Excel cannot hold {counted(len(table.rows), 'row')} of "
            f"{counted(len(table.columns), 'column')}. Save the table as CSV."
        )
    stream = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch})
            book.set_properties({"created": datetime(2000, 1, 1)})  # for the same bytes every time
            sheet = book.add_worksheet(table.name[:31])
            sheet.freeze_panes(1, 0)
            bold = book.add_format({"bold": True})
            for column, name in enumerate(table.columns):
                first = table.rows[0][column] if table.rows else ""
                wide = max(len(name), len(first) if isinstance(first, str) else 8)
                sheet.set_column(column, column, min(wide, 40) + 2)
                sheet.write_string(0, column, spelled_out(name), bold)
            for number, row in enumerate(table.rows, 1):
                if not number % 200:
                    work.progress("Writing the table", number / len(table.rows))
                for column, value in enumerate(row):
                    if isinstance(value, str):
                        _write_text(sheet, number, column, value)
                    elif isinstance(value, int | float | np.number) and math.isfinite(value):
                        sheet.write_number(number, column, value)
            book.close()
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise InputError(f"Cannot make the Excel file: {error}. Free some space.") from None
    return stream.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    # XlsxWriter would copy a text in these tags into the file as markup.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    sheet.write_string(row, column, spelled_out(text))


def latex(table: Table) -> bytes:
    """To `\\input`. Numbers are rounded to three decimals."""
    if len(table.rows) > LATEX_ROWS:
        raise InputError(
            f"The table has {counted(len(table.rows), 'row')}, and the limit for LaTeX is "
            f"{LATEX_ROWS:,}. Save it as CSV."
        )
    kind, packages, below_head = "tabular", "booktabs", [r"\midrule"]
    if len(table.rows) > ONE_PAGE:
        kind, packages, below_head = "longtable", "booktabs, longtable", [r"\midrule", r"\endhead"]
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    head, *body = (
        " & ".join(spelled_out(text).translate(_LATEX) for text in row) + r" \\"
        for row in [table.columns, *table.printed()]
    )
    lines = [
        rf"% Needs \usepackage{{{packages}}}",
        rf"\begin{{{kind}}}{{{alignment}}}",
        *(r"\toprule", head, *below_head, *body, r"\bottomrule"),
        rf"\end{{{kind}}}",
    ]
    return utf8("\n".join([*lines, ""]))


WRITERS: dict[str, Callable[[Table], bytes]] = {"csv": Table.csv, "xlsx": excel, "tex": latex}


def table_bytes(table: Table, format: str) -> bytes:
    return WRITERS[one_of(WRITERS, format, "table format")](table)


def known(values: ArrayLike) -> list[float | None]:
    """Numbers as the tables hold them: NaN is None."""
    return [None if value != value else value for value in np.asarray(values, float).tolist()]
