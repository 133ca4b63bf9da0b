"""Printing and progress. Nothing printed is read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from eegclass.comparison import ResultTable
from eegclass.output.tables import headline_legend, headline_table
from eegclass.questions.answer import Answer
from eegclass.table import Table
from eegclass.work import Watcher, watched_by

OTHER_LINES = 12  # about as many as the results print beside the table's rows


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, which is the status of a crash."""
        raise BrokenPipeError


def console() -> Console:
    screen = _Console(markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 1000  # a pipe or a file gets whole lines
    return screen


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        console().print(Text.assemble(("Note: ", "yellow"), note))


def print_results(table: ResultTable) -> None:
    screen, said, headlines = console(), "\n".join(table.findings), headline_table(table)
    screen.print(table.summary, style="bold")
    screen.print(f"{said}\n")
    print_table(headlines, table.left_out.items())
    screen.print(f"\n{headline_legend(table)}", style="dim")
    print_notes(table.notes)
    if screen.is_terminal and len(headlines.rows) + OTHER_LINES > screen.height:
        screen.print(f"\n{said}")  # again, as the findings have scrolled away


def answer_lines(answers: Iterable[Answer]) -> list[str]:
    """What each answer says in words: its main figure's name and caption, and its text."""
    lines = []
    for answer in answers:
        main = answer.figures[0] if answer.figures else None
        if said := f"{main.caption if main else ''} {answer.text}".strip():
            lines.append(f"\n{main.name}: {said}" if main else f"\n{said}")
    return lines


def print_table(table: Table, more_rows: Iterable[Sequence[str]] = ()) -> None:
    grid = Grid(*table.columns, box=None, pad_edge=False)
    for row in table.printed():
        grid.add_row(*(Text(cell, "bold" if cell.endswith(" *") else "") for cell in row))
    for dim in more_rows:
        grid.add_row(*map(Text, dim), style="dim")
    console().print(grid)


class _Bar(Watcher):
    def __init__(self, screen: Console) -> None:
        from rich.progress import Progress

        self.display = Progress(console=screen, transient=True)
        self._task = self.display.add_task("Reading", total=1)

    def progress(self, step: str, fraction: float) -> None:
        from rich.markup import escape

        self.display.update(self._task, description=escape(step), completed=min(fraction, 0.999))


@contextmanager
def progress_bar() -> Iterator[None]:
    screen = Console(stderr=True)
    if not screen.is_terminal:
        yield
        return
    bar = _Bar(screen)
    with bar.display, watched_by(bar):
        yield
