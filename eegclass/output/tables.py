"""The tables of a recording or a group, by name. Trials and folds count from 1."""

import mmap
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison import Cell, Comparison, Control, Pair, Pipeline, Result, ResultTable
from eegclass.comparison.held_out import HeldOut
from eegclass.comparison.pairs import compare_pairs
from eegclass.comparison.result_table import CELL, Accuracy
from eegclass.comparison.results import class_probabilities
from eegclass.errors import InputError, one_of
from eegclass.files import relative
from eegclass.studies import Plan, Study
from eegclass.table import WRITERS, Blocks, Cells, Table, known, table_bytes

AUC_COLUMNS = *CELL, "trials", "auc", "sd", "ci_low", "ci_high", "p", "p_corrected"
MORE_COLUMNS = "fold_mean", *Accuracy._fields
SINGLE = "%.9g"  # enough digits to give a float32 back

PAIR_COLUMNS = (
    *(f"{name}_{side}" for side in "ab" for name in Cell._fields),
    *("auc_a", "auc_b", "difference", "ci_low", "ci_high", "p", "p_holm", "subjects", "family"),
)


def auc_table(table: ResultTable) -> Table:
    """auc.csv of a recording, or group.csv of a study."""
    rows = [(*r.cell, r.trials, *table.numbers(r)) for r in table.in_order]
    if not isinstance(table, Study):
        return Table("auc", (*AUC_COLUMNS, *MORE_COLUMNS), rows)
    place, subjects = len(AUC_COLUMNS), [result.subjects for result in table.in_order]
    counted = [(*row[:place], n, *row[place:]) for row, n in zip(rows, subjects, strict=True)]
    return Table("group", (*AUC_COLUMNS, "subjects", *MORE_COLUMNS), counted)


def headline_table(table: ResultTable) -> Table:
    """The table as it is read, with the best channels first. `headline_legend` explains it."""
    group = isinstance(table, Study)
    rows: list[Cells] = []
    for classifier in table.classifiers:
        for name in table.best_first([table.main_features] if group else (), classifier):
            results = [table.cells.get(Cell(name, kind, classifier)) for kind in table.features]
            texts = [table.text(result, intervals=not group) for result in results]
            if any(results):
                rows.append((name, classifier, *texts, getattr(results[0], "subjects", None)))
    found = Table("summary", ("channels", "classifier", *table.features, "participants"), rows)
    if len(table.classifiers) == 1:
        found = found.without("classifier")
    return found if group else found.without("participants")


def headline_legend(table: ResultTable) -> str:
    return f"{table.legend(intervals=not isinstance(table, Study))} {table.luck_text}".strip()


def grid_table(table: ResultTable, names: Sequence[str]) -> Table:
    """These rows of the first classifier, as numbers: the AUC of each column, then its SD."""
    columns = [table.column(features) for features in table.features]
    rows = []
    for name in names:
        results = [column.get(name) for column in columns]
        rows.append((name, *(r and r.auc for r in results), *(r and r.spread for r in results)))
    return Table("auc", ("channels", *table.features, *(f"{f} SD" for f in table.features)), rows)


def scores_table(table: Comparison) -> Table:
    return held_out_table(HeldOut.of(table.design, table.in_order))


def held_out_table(held_out: HeldOut, subject: str | None = None) -> Table:
    """Of two classes, the probability and the logit are the second's.

    Of more, `probability` is that of the trial's own class, and each class has its probability and
    its logit against the rest. The AUC ranks the `score`, which is the logit in all rows but
    `combined`.
    """
    trial, fold, label, file = held_out.entries[:, :4].astype(int).T.tolist()
    names = held_out.classes

    def numbers(block: int) -> NDArray[np.floating]:
        logits, scores = held_out.scores(block)
        each = class_probabilities(logits)
        parts = [each[1]] if len(names) == 2 else [each[label, np.arange(len(label))], each]
        return np.vstack([*parts, logits, scores]).T

    each = [f"p({name})" for name in names] if len(names) > 2 else []
    ends = [f"({name})" for name in names] if each else [""]
    logits = [kind + end for kind in ("logit", "score") for end in ends]
    before = [(t + 1, f + 1, names[n]) for t, f, n in zip(trial, fold, label, strict=True)]
    formats = ["%r"] * (1 + len(each)) + [SINGLE] * len(logits)
    onsets = held_out.entries[:, 4].tolist()
    after = [(held_out.files[n], onset) for n, onset in zip(file, onsets, strict=True)]
    columns = *CELL, "trial", "fold", "class", "probability", *each, *logits, "file", "onset"
    heads: Sequence[Cells] = held_out.cells
    if subject is not None:
        columns, heads = ("subject", *columns), [(subject, *cell) for cell in heads]
    return Table("scores", columns, Blocks(heads, before, numbers, formats, after))


def curves_table(table: Comparison) -> Table:
    """The ROC curves with their 95% bands. The trapezoids under each add up to its AUC."""
    rows = []
    for result in table.in_order:
        curve = result.curve
        sd = np.interp(curve.fpr, result.fold_curves[0], result.fold_sd)
        points = np.c_[curve.fpr, curve.tpr, sd, curve.low, curve.high]
        rows += [(*result.cell, *point) for point in points.tolist()]
    return Table("curves", (*CELL, "fpr", "tpr", "tpr_sd", "tpr_low", "tpr_high"), rows)


def fold_average_table(table: Comparison) -> Table:
    """The mean of the folds' ROC curves. The trapezoids under each add up to its `fold_mean`."""
    rows = [
        (*result.cell, *point)
        for result in table.in_order
        for point in np.c_[result.fold_curves[0], result.fold_average.tpr, result.fold_sd].tolist()
    ]
    return Table("fold-average", (*CELL, "fpr", "tpr", "tpr_sd"), rows)


def folds_table(table: Comparison) -> Table:
    sizes = table.design.folds.test.sum(1).tolist()
    rows = [
        (*result.cell, fold, size, auc)
        for result in table.in_order
        for fold, (size, auc) in enumerate(zip(sizes, result.fold_auc.tolist(), strict=True), 1)
    ]
    return Table("folds", (*CELL, "fold", "trials", "auc"), rows)


def features_table(pipeline: Pipeline) -> Table:
    """A row for each channel and trial: clipped if the models' are, but not standardised."""
    trials, features = pipeline.design.trials, pipeline.features()
    recipe = features.recipe
    names = [f"{name} ({unit})" for name, unit in zip(recipe.names(), recipe.units(), strict=True)]
    rows = Blocks(
        [(channel.name,) for channel in trials.channels],
        [(trial, trials.classes[label]) for trial, label in enumerate(trials.label, 1)],
        lambda channel: features.values[channel],
        [SINGLE] * len(names),
        [
            (trials.files[f], onset)
            for f, onset in zip(trials.file, trials.onset.tolist(), strict=True)
        ],
    )
    return Table("features", ("channel", "trial", "class", *names, "file", "onset"), rows)


def dropped_table(table: Comparison) -> Table:
    trials = table.design.trials
    rows = [
        (trials.files[each.file], float(each.onset), trials.classes[each.label], each.reason)
        for each in trials.dropped
    ]
    return Table("dropped", ("file", "onset", "class", "reason"), rows)


def counts_table(table: Comparison) -> Table:
    """How many trials of each class each file kept, and how many it lost to each reason."""
    trials = table.design.trials
    kept = Counter(zip(trials.file.tolist(), trials.label.tolist(), strict=True))
    lost = Counter((each.file, each.label, each.reason) for each in trials.dropped)
    reasons = list(dict.fromkeys(reason for _, _, reason in lost))
    rows: list[Any] = [
        (name, title, kept[file, label], *(lost[file, label, reason] for reason in reasons))
        for file, name in enumerate(trials.files)
        for label, title in enumerate(trials.classes)
    ]
    columns = "file", "class", "kept", *(f"dropped: {reason}" for reason in reasons)
    return Table("trials", columns, [row for row in rows if any(row[2:])])


def pairs_table(table: ResultTable) -> Table:
    """pairs.csv. The difference is a minus b."""
    found = _pairs("pairs", table.pairs)
    return found if isinstance(table, Study) else found.without("subjects")


def chosen_pairs_table(results: Sequence[Result], names: Sequence[str] = ()) -> Table:
    """Every pair of these results. `names` tell apart those that only their settings differ in."""
    found = _pairs("pairs", compare_pairs(results)).without("subjects", "family")
    return _with_names(found, combinations(names, 2)) if names else found


def group_pairs_table(
    pairs: Sequence[Pair], names: Iterable[Sequence[str]], name: str = "group-pairs"
) -> Table:
    """Tests between pins. `names` tell the two of each pair apart."""
    return _with_names(_pairs(name, pairs), names)


def _pairs(name: str, pairs: Iterable[Pair]) -> Table:
    rows = []
    for pair in pairs:
        aucs = pair.auc_first, pair.auc_second, pair.difference
        tested = pair.ci_low, pair.ci_high, pair.p, pair.p_holm
        rows.append((*pair.first, *pair.second, *aucs, *tested, pair.subjects, pair.family))
    return Table(name, PAIR_COLUMNS, rows)


def _with_names(pairs: Table, names: Iterable[Sequence[str]]) -> Table:
    rows = [(*row, *both) for row, both in zip(pairs.rows, names, strict=True)]
    return Table(pairs.name, (*pairs.columns, "name_a", "name_b"), rows)


def controls_table(table: ResultTable) -> Table:
    """controls.csv. `auc_without` is the combined model's once the artefact is removed."""
    names = [field.name for field in fields(Control)]
    return Table("controls", ("control", *names[1:]), list(map(astuple, table.controls)))


def each_auc_table(study: Study) -> Table:
    """Each participant's own auc.csv, with their name."""
    rows = [
        (outcome.subject, *cell, outcome.trials, *known(numbers))
        for outcome in study.outcomes
        for cell, numbers in zip(outcome.cells, outcome.numbers, strict=True)
    ]
    return Table("auc", ("subject", *AUC_COLUMNS, *MORE_COLUMNS), rows)


def participants_table(study: Study, cell: Cell | None = None) -> Table:
    """Each participant's own result in one cell, by default the headline, and what casts doubt."""
    cell = cell or study.headline_cell
    names = list(dict.fromkeys(c.name for outcome in study.outcomes for c in outcome.controls))
    rows = []
    for outcome, auc, evidence, accuracy in study.individuals(cell):
        record, aucs = outcome.records[0], {each.name: each.auc for each in outcome.controls}
        decoding = ", ".join(f"{c.name} {c.auc:.2f}" for c in outcome.controls if c.decodes)
        counts = outcome.trials, record.dropped
        numbers = auc, *astuple(evidence), accuracy.balanced_accuracy, *map(aucs.get, names)
        quality = "see the notes" if outcome.faults is None else " ".join(outcome.faults)
        rows.append((outcome.subject, *cell, *counts, *numbers, decoding, quality))
    columns = ["subject", *CELL, "trials", "dropped", "auc", "ci_low", "ci_high", "p"]
    columns += ["p_corrected", "balanced_accuracy", *(f"{name}_auc" for name in names)]
    return Table("participants", (*columns, "controls", "quality"), rows)


def score_tables(study: Study) -> Iterator[Table]:
    """The parts of scores.csv, with the same columns: a part for each participant's trials."""
    if not study.between:
        yield from (held_out_table(each.held_out, each.subject) for each in study.outcomes)
        return
    groups = {participant.subject: participant.group for participant in study.plan.participants}
    rows = [
        (*result.cell, subject, groups[subject], probability)
        for result in study.in_order
        for subject, probability in zip(
            study.subjects, study.by_subject(result.cell).tolist(), strict=True
        )
    ]
    yield Table("scores", (*CELL, "subject", "class", "probability"), rows)


def each_score_csv(study: Study) -> mmap.mmap:
    """scores.csv. It may have millions of rows, so it waits in a temporary file, not in memory."""
    try:
        with tempfile.TemporaryFile() as stream:
            for number, table in enumerate(score_tables(study)):
                header = Table(table.name, table.columns, []).csv()
                stream.write(table.csv().removeprefix(header) if number else table.csv())
            stream.flush()
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(
            f"Cannot write the trials' scores to {tempfile.gettempdir()}: {error.strerror}. Free "
            "some space there, or name another folder in TMPDIR."
        ) from None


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
    """All but the scores of trials, which are too many for one table."""
    tables = [auc_table(study), each_auc_table(study), pairs_table(study), controls_table(study)]
    tables += participants_table(study), problems_table(study)
    if study.between:
        tables += score_tables(study)
    return [table for table in tables if table.rows]


class Offer(NamedTuple):
    title: str
    make: Callable[[Comparison, Pipeline], Table]


TABLES = {
    "auc": Offer("AUCs, intervals and p-values", lambda table, _: auc_table(table)),
    "summary": Offer("AUCs with intervals, for a paper", lambda table, _: headline_table(table)),
    "pairs": Offer("Paired comparisons", lambda table, _: pairs_table(table)),
    "controls": Offer("Controls", lambda table, _: controls_table(table)),
    "folds": Offer("AUC of each fold", lambda table, _: folds_table(table)),
    "curves": Offer("Points of the ROC curves", lambda table, _: curves_table(table)),
    "fold-average": Offer("Fold-average curves", lambda table, _: fold_average_table(table)),
    "scores": Offer("Score of each trial", lambda table, _: scores_table(table)),
    "features": Offer("Features of each trial", lambda _, steps: features_table(steps)),
    "trials": Offer("Trials kept and dropped", lambda table, _: counts_table(table)),
    "dropped": Offer("Each dropped trial", lambda table, _: dropped_table(table)),
}


def offered(name: str) -> Offer:
    return TABLES[one_of(TABLES, name, "table")]


def table_file_name(typed: str) -> str:
    """The file for a name such as "folds" or "summary.tex". Without an ending, it is CSV."""
    name, _, format = str(typed).lower().partition(".")
    format = one_of(WRITERS, format or "csv", "table format")
    return f"{one_of(TABLES, name, 'table')}.{format}"


def table_files(names: Iterable[str], table: Comparison, pipeline: Pipeline) -> dict[str, bytes]:
    """The tables with these typed names, by the names of their files."""
    files = {}
    for file in [table_file_name(typed) for typed in names]:
        name, format = file.split(".")
        files[file] = table_bytes(TABLES[name].make(table, pipeline), format)
    return files
