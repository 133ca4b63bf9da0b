"""The comparison figure of every recording in the list, in one folder."""

from collections.abc import Collection, Sequence
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from pathlib import Path

from eegclass import work
from eegclass.comparison import Cache, Comparison
from eegclass.errors import InputError
from eegclass.files import utf8
from eegclass.output.on_screen import OnScreen
from eegclass.output.saving import save_figure, save_file
from eegclass.plotting.panels import Composite, comparison_figure
from eegclass.plotting.printing.style import Style
from eegclass.plotting.roc import roc_figure
from eegclass.project.people import first_of
from eegclass.project.visiting import compare_visit, visit
from eegclass.project.workspace import Workspace
from eegclass.recordings.siblings import stem_of
from eegclass.work import Watcher


@dataclass(frozen=True)
class _Share(Watcher):
    """Shows the progress on one recording as its part of the whole."""

    step: str
    start: float
    whole: Context = field(default_factory=copy_context)

    def checkpoint(self) -> None:
        self.whole.copy().run(work.checkpoint)

    def progress(self, step: str, fraction: float) -> None:
        self.whole.copy().run(work.progress, f"{self.step}: {step.lower()}", self.start)


def save_every_figure(
    workspace: Workspace,
    screen: OnScreen,
    cache: Cache,
    folder: Path,
    format: str,
    style: Style,
    inputs: Collection[Path],
) -> tuple[int, list[str]]:
    """Gives how many were saved, and remarks on recordings that failed or lack the classes."""
    rows = screen.selected or [pin.row for pin in workspace.pins]
    analyses = _analyses(workspace)
    saved, remarks = 0, []
    for number, (name, path) in enumerate(analyses.items()):
        share = _Share(f"Figure {number + 1} of {len(analyses)}", number / len(analyses))
        with work.watched_by(share):
            work.progress("Reading", 0)
            try:
                opened = visit(workspace.but(current=path).request(), cache, workspace.named_in)
                table = work.last(compare_visit(opened, cache))
            except InputError as error:
                remarks.append(f"{name} has no figure. {error}")
                continue
            save_figure(_figure(table, screen, rows), folder / f"{name}.{format}", style, inputs)
        saved += 1
        if workspace.classes and table.request.classes != workspace.classes:
            why = "lacks your classes or may be of another experiment"
            remarks.append(f"{name} {why}, and shows {table.design.contrast}.")
    if remarks and saved:
        save_file(folder / "remarks.txt", utf8("".join(f"{remark}\n" for remark in remarks)))
    return saved, remarks


def _analyses(workspace: Workspace) -> dict[str, Path]:
    """A name for each figure, and a recording of it. Ticked recordings are pooled into one."""
    ticked = [entry.path for entry in workspace.recordings if entry.ticked]
    paths = [entry.path for entry in workspace.recordings if entry.path not in ticked[1:]]
    stems = [stem_of(path).casefold() for path in paths]
    named: dict[str, Path] = {}
    for number, (path, stem) in enumerate(zip(paths, stems, strict=True), 1):
        name = first_of(ticked if path in ticked else [path])
        if stems.count(stem) > 1:
            name = f"{path.parent.name} {name}"
        taken = name.casefold() in map(str.casefold, named)
        named[f"{name} ({number})" if taken else name] = path
    return named


def _figure(table: Comparison, screen: OnScreen, rows: Sequence[str]) -> Composite:
    if screen.classifier in table.classifiers:
        table = screen.narrowed(table)
    features = screen.features or ""
    features = features if features in table.features else table.main_features
    column = table.column(features)
    shown = [column[name] for name in dict.fromkeys(rows) if name in column]
    return comparison_figure(table, roc_figure(table, features, shown or None), rows)
