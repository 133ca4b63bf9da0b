"""The tables that only a study has."""

import mmap
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from eegclass.comparison import Cell, Pair
from eegclass.comparison.result_table import CELL
from eegclass.errors import InputError
from eegclass.files import relative
from eegclass.output.tables import (
    AUC_COLUMNS,
    MORE_COLUMNS,
    PAIR_COLUMNS,
    auc_table,
    controls_table,
    held_out_table,
    pair_row,
    pairs_table,
)
from eegclass.studies import Plan, Study
from eegclass.studies.results import known
from eegclass.table import Table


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


def group_pairs_table(
    pairs: Sequence[Pair], names: Sequence[Sequence[str]], name: str = "group-pairs"
) -> Table:
    """Tests between pins. `names` tell the two of each pair apart."""
    rows = [
        (*pair_row(pair), pair.subjects, pair.family, *both)
        for pair, both in zip(pairs, names, strict=True)
    ]
    return Table(name, (*PAIR_COLUMNS, "subjects", "family", "name_a", "name_b"), rows)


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
    makers = (
        auc_table,
        each_auc_table,
        pairs_table,
        controls_table,
        participants_table,
        problems_table,
    )
    tables = [make(study) for make in makers]
    if study.between:
        tables += score_tables(study)
    return [table for table in tables if table.rows]
