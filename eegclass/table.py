"""A table as plain rows, and as CSV, a DataFrame or text to paste."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.files import spelled_out, utf8
from eegclass.words import with_minus

Cells = Sequence[Any]  # text, numbers, and None for an empty cell
NUMBERS_AT_ONCE = 10_000  # formatting them holds the GIL for a few ms
_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?\Z)[=+@-]")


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
