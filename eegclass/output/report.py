"""report.html: one file with everything in it."""

import base64
import os
import platform
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from eegclass import __version__, work
from eegclass.comparison import Comparison, Pipeline, ResultTable
from eegclass.comparison.as_read import stamps_when_read
from eegclass.comparison.result_table import CELL
from eegclass.files import Stamp, changed_since, checksum, resource, utf8
from eegclass.output.methods import methods_text, references
from eegclass.output.on_screen import USUAL, OnScreen
from eegclass.output.tables import (
    auc_table,
    controls_table,
    counts_table,
    dropped_table,
    files_table,
    headline_legend,
    headline_table,
    pairs_table,
    participants_table,
    problems_table,
)
from eegclass.plotting.panels import Printable, caption_of
from eegclass.questions import QUESTIONS
from eegclass.questions.answer import Answer
from eegclass.questions.every_channel import every_channel_figure
from eegclass.settings import Settings
from eegclass.settings.catalogue import classifier_words
from eegclass.settings.model import spoken
from eegclass.statistics import LEVEL
from eegclass.studies import Study
from eegclass.studies.figures import FIGURES
from eegclass.table import Table
from eegclass.words import listed

REPORT = "report.html"
LIBRARIES = "numpy", "scipy", "mne", "scikit-learn", "matplotlib"
MOST_OPEN_ROWS = 80  # a longer table starts folded
BANDS = {"pooled": "; a band is the 95% interval", "average": "; a band is ± 1 SD over folds"}
ON_CONTROLS = (
    f"The controls. One decodes if p_holm ≤ {LEVEL}. The column auc_without has the combined "
    "model's AUC with eye movements removed."
)
GONE, CHANGED, UNREADABLE = "gone since the analysis", "changed since the analysis", "unreadable"
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z])")
_NO_CHECKSUM = GONE, CHANGED, UNREADABLE


class _Parts(NamedTuple):
    """What differs between the report on a recording and that on a group."""

    title: str
    summary: str
    figures: Mapping[str, Printable]  # by their captions, as the tables are
    tables: Mapping[str, Table]
    files: Sequence[Path]
    read: Collection[Stamp]  # the files as they were at the time of the analysis
    alerts: Sequence[str] = ()  # they stand above the findings


def report_html(
    table: Comparison | Study,
    pipeline: Pipeline | None = None,
    screen: OnScreen = USUAL,
    answers: Sequence[Answer] = (),
    drawn: Iterable[Printable] = (),
) -> bytes:
    """The report on a complete table. That of a recording needs the `pipeline` that gave it.

    Figures that are `drawn` already stand in for its own of the same name, which saves the time.
    """
    if isinstance(table, Study):
        parts = _of_study(table, screen)
    else:
        assert pipeline
        parts = _of_recording(table, pipeline, screen)
    ready = {figure.name: figure for figure in drawn}
    figures = {caption: ready.get(each.name, each) for caption, each in parts.figures.items()}
    for answer in answers:
        for figure in answer.figures:
            figures[f"{_title(figure.name)}. {answer.text}".strip()] = figure
    sentences = (text for answer in answers for text in _BETWEEN_SENTENCES.split(answer.method))
    on_answers = " ".join(dict.fromkeys(filter(None, sentences)))
    methods = f"{methods_text(table)}\n\n{on_answers}".strip()
    pairs = pairs_table(table)
    if len(table.classifiers) == 1:  # so that the p-values fit on the page
        pairs = pairs.without("classifier_a", "classifier_b")
    tables = {
        headline_legend(table): headline_table(table),
        "Every result, with its 95% interval and p-values where they are valid.": auc_table(table),
        **parts.tables,
        "Paired comparisons, a minus b.": pairs,
        ON_CONTROLS: controls_table(table),
    }
    checksums, notes = _checksums(parts.files, parts.read), list(table.notes)
    if lacking := [f"{name} ({why})" for name, why in checksums.rows if why in _NO_CHECKSUM]:
        notes.append(f"There is no checksum of what was analysed for {listed(lacking)}.")
    page = template("report.html").render(
        title=parts.title,
        summary=parts.summary,
        findings=[*parts.alerts, *screen.findings(table)],
        figures={f"{text} {caption_of(f)}".strip(): _image(f) for text, f in figures.items()},
        tables={caption: each for caption, each in tables.items() if each.rows},
        most_open_rows=MOST_OPEN_ROWS,
        notes=notes,
        methods=methods.split("\n\n"),
        references=references(methods),
        files=checksums,
        settings=_settings_table(table.settings),
        versions=_versions(),
    )
    return utf8(page)


def _title(name: str) -> str:
    """Of an answer's figure, which is named for its question unless it is the second of two."""
    return QUESTIONS[name].title if name in QUESTIONS else name.replace("-", " ").capitalize()


def _of_recording(table: Comparison, pipeline: Pipeline, screen: OnScreen) -> _Parts:
    design, features = table.design, screen.features or table.main_features
    shown, model = screen.narrowed(table), ""
    if len(table.classifiers) > 1:
        model = f" The classifier is {classifier_words(shown.classifiers[0])}."
    band = "" if design.folds.confounded else BANDS.get(screen.mode, "")
    figures: dict[str, Printable] = {
        f"A: ROC curves, with the other channels in grey{band}. "
        f"B: the AUC table. C: the AUC of each channel.{model}": screen.comparison(table),
        f"The ROC curve and the AUC of each channel.{model}": every_channel_figure(shown, features),
    }
    if screen.pins:
        figures["The pinned curves."] = screen.pins
    on_disk = [r for r in pipeline.recordings if r.path.is_absolute()]
    return _Parts(
        title=f"Which channels tell {listed(f'“{name}”' for name in table.classes)} apart?",
        summary=f"{listed(design.trials.files, 6)} · {design.summary}",
        figures=figures,
        tables={
            "Trials kept and dropped.": counts_table(table),
            "Each dropped trial, by its onset in seconds.": dropped_table(table),
        },
        files=[part for recording in on_disk for part in (recording.path, *recording.parts)],
        read=stamps_when_read(pipeline),
    )


def _of_study(study: Study, screen: OnScreen) -> _Parts:
    column = screen.narrowed(study), screen.features or study.main_features, screen.selected
    figures: dict[str, Printable] = {}
    for name, each in FIGURES.items():
        figures[_on_group_curves(study) if name == "roc" else each.caption] = each.draw(*column)
    return _Parts(
        title=" vs ".join(study.classes),
        summary=study.summary,
        figures=figures,
        tables={
            "The headline result of each participant.": participants_table(study).without(*CELL),
            "What was left out, and why.": problems_table(study),
            "The recordings of each participant.": files_table(study.plan),
        },
        files=[run.file for run in study.plan.runs],
        read=study.read,
        alerts=[study.shortfall] if study.problems else [],
    )


def _on_group_curves(study: Study) -> str:
    if study.between:
        return "ROC curves over participants with a 95% band, and the other channels in grey."
    if not study.evidence:
        return "The group's mean ROC curves, and the other channels in grey."
    return FIGURES["roc"].caption


def notebook_html(table: ResultTable) -> str:
    """For `_repr_html_`."""
    return template("notebook.html").render(
        summary=table.summary,
        findings=table.findings,
        table=headline_table(table),
        legend=headline_legend(table),
        notes=table.notes,
    )


def _image(figure: Printable) -> str:
    from eegclass.plotting.printing.drawing import figure_bytes

    work.checkpoint()
    return base64.b64encode(figure_bytes(figure, "svg")).decode()


def _checksums(files: Iterable[Path], read: Collection[Stamp]) -> Table:
    paths, rows = list(dict.fromkeys(files)), []
    for number, path in enumerate(paths):
        work.progress("Computing checksums", number / len(paths))
        rows.append((path.name, _checksum(path, read)))
    return Table("files", ("file", "SHA-256"), rows)


def _checksum(path: Path, read: Collection[Stamp]) -> str:
    try:
        found = checksum(path, work.checkpoint)
    except OSError:
        return UNREADABLE if os.path.lexists(path) else GONE
    return CHANGED if changed_since(path, read) else found


def _settings_table(settings: Settings) -> Table:
    rows = [(name, spoken(value)) for name, value in settings if value not in (None, ())]
    return Table("settings", ("setting", "value"), sorted(rows))


def _versions() -> str:
    libraries = [f"{name} {version(name)}" for name in LIBRARIES]
    return listed([f"eegclass {__version__}", f"Python {platform.python_version()}", *libraries])


@cache
def template(name: str) -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)
