"""A study's tables, its report, and the files of `eegclass study --out`."""

import os
from dataclasses import astuple
from pathlib import Path

from eegclass.analysis import Cell
from eegclass.analysis.study import Plan, Study
from eegclass.analysis.study.results import NESTED, known
from eegclass.export.pair_tables import COLUMNS as PAIR_COLUMNS
from eegclass.export.report import render_report
from eegclass.export.saving import check_folder, inputs_of, named_files, save_folder
from eegclass.export.study_methods import study_methods
from eegclass.export.style import FORMATS
from eegclass.export.table import Table
from eegclass.figures.study import Column, study_figures
from eegclass.files import absolute, relative
from eegclass.settings.file import settings_text
from eegclass.words import counted

COLUMNS = *Cell._fields, "trials", "auc", "sd", "ci_low", "ci_high", "p", "p_corrected"
FIGURES = {
    "roc": "The group's mean ROC curves, with the other channels in grey.",
    "participants-by-channel": "Each participant at each channel. A gap is a missing channel.",
    "scalp-maps": "The group's AUC at each channel.",
    "participants": "Each participant as a point.",
}
REPORT = "report.html"


def auc_table(study: Study) -> Table:
    """Each participant's own auc.csv, with their name."""
    rows = [
        (outcome.subject, *cell, outcome.trials, *known(numbers))
        for outcome in study.outcomes
        for cell, numbers in zip(outcome.cells, outcome.numbers, strict=True)
        if cell.channels not in NESTED
    ]
    return Table("auc", ("subject", *COLUMNS), rows)


def group_table(study: Study) -> Table:
    rows = [
        (*cell, each.trials, each.auc, each.sd, *astuple(each.evidence), each.subjects)
        for cell, each in study.group.items()
        if cell.channels not in NESTED
    ]
    return Table("group", (*COLUMNS, "subjects"), rows)


def headline_table(study: Study) -> Table:
    """The group's table as it is read: combinations, then channels from best to worst."""
    rows, several = [], len(study.classifiers) > 1
    for classifier in study.classifiers:
        for name in study.leading(study.main_features, classifier, len(study.channels)):
            cells = [study.group[Cell(name, kind, classifier)] for kind in study.features]
            texts = [cell.headline + " *" * cell.evidence.significant for cell in cells]
            rows.append((name, *[classifier] * several, *texts, cells[0].subjects))
    columns = "channels", *["classifier"] * several, *study.features, "subjects"
    return Table("summary", columns, rows)


def legend(study: Study) -> str:
    text = f"AUC, as mean ± SD over {'folds of ' * study.between}participants."
    tested = any(evidence.p is not None for evidence in study.evidence.values())
    return text + " * Above chance, with p ≤ 0.05 corrected for the whole table." * tested


def pairs_table(study: Study) -> Table:
    rows = [
        (
            *(*c.first, *c.second, c.auc_first, c.auc_second, c.difference),
            *(c.ci_low, c.ci_high, c.p, c.p_holm, c.subjects, c.family),
        )
        for c in study.contrasts
    ]
    return Table("pairs", (*PAIR_COLUMNS, "subjects", "family"), rows)


def scores_table(study: Study) -> Table:
    """With classes of participants: each one's held-out probability of the second class."""
    groups = {participant.subject: participant.group for participant in study.plan.participants}
    rows = [
        (*cell, subject, groups[subject], probability)
        for cell in study.index
        if study.between and cell.channels not in NESTED
        for subject, probability in zip(study.subjects, study.points(cell).tolist(), strict=True)
    ]
    return Table("scores", (*Cell._fields, "subject", "class", "probability"), rows)


def problems_table(study: Study) -> Table:
    rows = [
        (subject, "a run" if subject in study.subjects else "the participant", text)
        for subject, text in study.problems
    ]
    return Table("problems", ("subject", "left_out", "problem"), rows)


def files_table(plan: Plan, folder: Path | None = None) -> Table:
    """The grouping. With paths that start at the table's `folder`, it can be run as a study."""
    rows = [
        (relative(r.file, folder) if folder else r.file.name, r.subject, r.task, r.run, r.group)
        for r in plan.runs
    ]
    return Table("files", ("file", "subject", "task", "run", "group"), rows)


def study_tables(study: Study) -> list[Table]:
    makers = group_table, auc_table, pairs_table, scores_table, problems_table
    return [table for make in makers if (table := make(study)).rows]


def shortfall(study: Study) -> str:
    """Says that a study is partial, if it is."""
    lost = {subject for subject, _ in study.problems} - set(study.subjects)
    runs = sum(subject not in lost for subject, _ in study.problems)
    parts = [counted(len(lost), "participant")] * bool(lost) + [counted(runs, "run")] * bool(runs)
    return f"This study is incomplete: it leaves out {' and '.join(parts)}." if parts else ""


def study_report(study: Study) -> bytes:
    figures = {FIGURES[figure.name]: figure for figure in study_figures(Column.of(study))}
    tables = {
        "What was left out, and why.": problems_table(study),
        legend(study): headline_table(study),
        "Every result of the group, with its 95% interval and p-values.": group_table(study),
        "Paired comparisons, a minus b.": pairs_table(study),
        "The recordings of each participant.": files_table(study.plan),
    }
    return render_report(
        study.contrast,
        [*filter(None, [shortfall(study)]), *study.findings],
        figures,
        tables,
        study.notes,
        study_methods(study),
        [run.file for run in study.plan.runs if os.access(run.file, os.R_OK)],
        summary=study.summary,
        settings=study.plan.request.settings,
    )


def _inputs(plan: Plan) -> list[Path]:
    return [path for participant in plan.participants for path in inputs_of(participant.request)]


def check_out(plan: Plan, folder: Path, report: bool = False) -> None:
    """Refuse a folder before the study, if `write_study` would refuse it afterwards."""
    names = [f"{name}.{format}" for name in FIGURES for format in FORMATS]
    names += [f"{name}.csv" for name in ("auc", "group", "pairs", "problems", "files")]
    names += ["settings.toml", *["scores.csv"] * bool(plan.groups), *[REPORT] * report]
    check_folder(names, folder, _inputs(plan), "study")


def write_study(study: Study, folder: Path, report: bool = False) -> None:
    tables = [*study_tables(study), files_table(study.plan, absolute(folder))]
    contents = named_files(tables, study_figures(Column.of(study)))
    contents["settings.toml"] = settings_text(study.plan.request, absolute(folder)).encode()
    if report:
        contents[REPORT] = study_report(study)
    save_folder(contents, folder, _inputs(study.plan), "study")
