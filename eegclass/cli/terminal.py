"""Printing and progress. Nothing printed is read as markup."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from eegclass.analysis import Comparison
from eegclass.work import Watcher, watched_by


def console() -> Console:
    screen = Console(markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 1000  # a pipe or a file gets whole lines
    return screen


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        console().print(Text.assemble(("Note: ", "yellow"), note))


def print_comparison(table: Comparison) -> None:
    screen = console()
    screen.print(f"{table.design.contrast} · {table.design.summary}", style="bold")
    for finding in table.findings:
        screen.print(finding)
    for classifier in table.classifiers:
        screen.print()
        screen.print(_grid(table, classifier))
    screen.print("\nAUC, as mean ± SD over folds.", style="dim")
    if table.luck is not None:
        screen.print(
            "* Above chance, with p ≤ 0.05 corrected for the whole table. "
            f"By luck alone the best channel reaches {table.luck:.2f}.",
            style="dim",
        )
    print_notes(table.notes)


def _grid(table: Comparison, classifier: str) -> Table:
    """Combinations first, then channels from best to worst."""
    columns = [table.column(features, classifier) for features in table.features]
    title = None if table.classifiers == ("logistic",) else Text(classifier, "bold")
    grid = Table("channels", *table.features, box=None, pad_edge=False, title=title)
    best = {row: max(column[row.name].auc for column in columns) for row in table.rows}
    for row in sorted(table.rows, key=lambda row: (row.single, -best[row] * row.single)):
        cells = []
        for result in (column[row.name] for column in columns):
            real = table.significant(result)
            cells.append(Text(result.headline + " *", "bold") if real else Text(result.headline))
        grid.add_row(Text(row.name), *cells)
    for name, reason in table.design.trials.left_out.items():
        grid.add_row(Text(name), Text(reason), style="dim")
    return grid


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
