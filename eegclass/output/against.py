"""A study against an earlier one, whose results are read back from its folder."""

import csv
import io
from pathlib import Path

from eegclass.comparison import Cell, Pair
from eegclass.errors import InputError
from eegclass.files import absolute, reading, with_stray_bytes
from eegclass.output.tables import group_pairs_table
from eegclass.questions.answer import Answer
from eegclass.settings.cells import GroupPin
from eegclass.settings.file import make_choices, make_request
from eegclass.studies import Plan, Study
from eegclass.studies.pairing import METHOD, group_pin, paired, paired_figure, pin_names, traits_of
from eegclass.table import unguarded
from eegclass.words import counted, listed

Earlier = dict[Cell, GroupPin]  # the first is the headline of that study


def read_earlier(folder: Path, plan: Plan, out: Path | None = None) -> Earlier:
    """Before the study of this `plan` is run, so that a folder is refused without a wait."""
    if not (folder / "group.csv").is_file():
        raise InputError(f"{folder} has no group.csv. Name the --out folder of an earlier study.")
    if out and absolute(out).resolve() == absolute(folder).resolve():
        raise InputError(f"This study would replace the one in {folder}. Choose another --out.")
    design = make_choices(folder / "settings.toml").design
    if "between" in (design, plan.design):
        raise InputError("With classes of participants, nobody has an AUC of their own to pair.")
    try:
        earlier = _pins(folder, design)
    except (KeyError, ValueError, TypeError, StopIteration, csv.Error):
        raise InputError(
            f"The tables in {folder} have been edited, or come from an earlier eegclass. Run that "
            "study again."
        ) from None
    names = dict(next(iter(earlier.values())).aucs)
    if names.keys().isdisjoint(each.subject for each in plan.participants):
        raise InputError(
            f"The study in {folder} has none of these participants, but {listed(names, 3)}."
        )
    return earlier


def _pins(folder: Path, design: str) -> Earlier:
    settings = make_request(settings=folder / "settings.toml").settings
    group = _rows(folder / "group.csv")
    aucs = {_cell(next(iter(_rows(folder / "participants.csv")))): list[tuple[str, float]]()}
    for row in _rows(folder / "auc.csv"):
        aucs.setdefault(_cell(row), []).append((_name(row["subject"]), float(row["auc"])))
    testable = any(row["ci_low"] for row in group)
    return {
        cell: GroupPin(
            cell=cell,
            traits=tuple(traits_of(cell, design, settings).items()),
            aucs=tuple(own),
            across=design == "across",
            testable=testable,
        )
        for cell, own in aucs.items()
    }


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        raise KeyError(path)
    with reading(path):
        return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"), newline="")))


def _cell(row: dict[str, str]) -> Cell:
    return Cell(*(_name(row[column]) for column in Cell._fields))


def against_earlier(study: Study, earlier: Earlier) -> Answer:
    """This study minus the earlier: the two headlines, and then every other row that both have."""
    headline = study.cells[study.headline_cell]
    first = next(iter(earlier.values()))
    pins = group_pin(headline), earlier.get(headline.cell, first)
    others = []
    for result in study.in_order:
        # A column or a classifier that the earlier study lacks is held against its headline's.
        stand_in = first.cell._replace(channels=result.cell.channels)
        other = earlier.get(result.cell)
        if not other and result.cell[1:] == headline.cell[1:]:
            other = earlier.get(stand_in)
        if other and result is not headline:
            own = group_pin(result)
            if dict(own.aucs).keys() & dict(other.aucs).keys():
                others.append((own, other))
    pairs = paired([pins], "headline") + paired(others, "others")
    names = [pin_names(pair) for pair in [pins, *others]]
    table = group_pairs_table(pairs, names, "against")
    return Answer([paired_figure(pins, "against")], [table], _said(pairs[0], pins), method=METHOD)


def _said(pair: Pair, pins: tuple[GroupPin, GroupPin]) -> str:
    this, earlier = "This study", "the earlier one"
    if not set(pins[1].traits) <= set(pins[0].traits):
        names = pin_names(pins)
        this, earlier = f"{this} ({names[0]})", f"{earlier} ({names[1]})"
    if pair.p is None:
        verdict = "cannot be tested against"
    elif not pair.significant:
        verdict = "does not clearly differ from"
    else:
        verdict = "does better than" if pair.difference > 0 else "does worse than"
    return (
        f"{this} {verdict} {earlier}: mean AUC "
        f'{pair.auc_first:.2f} against {pair.auc_second:.2f} for "{pair.first.channels}", over '
        f"{counted(pair.subjects, 'participant')}. The difference is {pair.summary}."
    )


def _name(written: str) -> str:
    return with_stray_bytes(unguarded(written))
