"""Paired tests over participants, between results of one study or of several."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from eegclass.comparison import Cell, Pair
from eegclass.comparison.pairs import COMBINING, MOST_RESULTS
from eegclass.errors import InputError
from eegclass.plotting.colours import dashes, series_colour
from eegclass.plotting.marks import Axis, Figure, Line, Mark, Plot, Points
from eegclass.settings import Settings
from eegclass.settings.cells import GroupPin
from eegclass.settings.model import spoken
from eegclass.settings.request import DESIGNS
from eegclass.statistics import holm
from eegclass.statistics.estimates import one_sided
from eegclass.statistics.group import mean_and_sd, sign_flips, t_test
from eegclass.studies.results import Floats, GroupResult
from eegclass.table import known
from eegclass.words import counted, listed, natural

CURVE_STEPS = 100
MOST_PINS = 12  # more could not be told apart in the plots
SEED = 0  # of the sign flips between studies, whose own seeds may differ
METHOD = (
    "Analyses were compared over the participants who were in both, two-sided: by sign flips of "
    "their differences in AUC or, where participants had trained each other's models, by a t-test "
    "with a corrected variance (Nadeau and Bengio, 2003)."
)
_OF_THE_TABLE = "features", "classifier", "combine", "permutations"  # they change no cell's AUC


def group_pin(result: GroupResult) -> GroupPin:
    study, cell = result.study, result.cell
    if study.between:
        raise InputError(
            "With classes of participants, nobody has an AUC of their own to pair. The paired "
            "tests within the study are in its pairs.csv."
        )
    aucs = zip(study.subjects, known(study.by_subject(cell)), strict=True)
    marks = sum(len(each.channels) + len(each.trials) for each in study.request.marks)
    traits = {
        "classes": " vs ".join(study.classes),
        "runs": study.plan.which_runs,
        "marks": counted(marks, "mark"),
    }
    heights = np.interp(np.linspace(0, 1, CURVE_STEPS + 1), *result.points)
    return GroupPin(
        cell=cell,
        traits=tuple((traits | traits_of(cell, study.plan.design, study.settings)).items()),
        aucs=tuple((subject, auc) for subject, auc in aucs if auc is not None),
        across=study.across,
        testable=study.testable,
        curve=tuple(heights.round(4).tolist()),
    )


def with_pins(pins: Sequence[GroupPin], results: Sequence[GroupResult]) -> tuple[GroupPin, ...]:
    together = tuple(dict.fromkeys([*pins, *map(group_pin, results)]))
    if len(together) > MOST_PINS:
        raise InputError(
            f"A group takes up to {MOST_PINS} pins. Remove some, or select fewer rows."
        )
    return together


def traits_of(cell: Cell, design: str, settings: Settings) -> dict[str, str]:
    traits = {"row": cell.channels, "column": cell.features, "model": cell.classifier}
    traits["design"] = DESIGNS[design]
    for name, field in Settings.model_fields.items():
        if name not in _OF_THE_TABLE:
            traits[name] = f"{(field.title or name).lower()} {spoken(getattr(settings, name))}"
    return traits


def pin_names(pins: Sequence[GroupPin]) -> list[str]:
    """What sets each apart from the others, such as "reference average"."""
    traits = [dict(pin.traits) for pin in pins]
    shared = [name for name in traits[0] if all(name in each for each in traits)] if pins else []
    differing = [name for name in shared if len({each[name] for each in traits}) > 1]
    names = [
        ", ".join(each[name] for name in differing) or pin.cell.channels
        for pin, each in zip(pins, traits, strict=True)
    ]
    return [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def over_participants(
    cells: Sequence[tuple[Cell, Cell]],
    first: Floats,
    second: Floats,
    *,
    family: str,
    valid: bool | Sequence[bool],
    across: bool,
    seed: int,
) -> list[Pair]:
    """AUCs (pairs, participants), with NaN for a gap → a test of each pair that is `valid`.

    Holm's correction runs over them all. A pair that nobody has is left out.
    """
    gaps = np.isnan(first + second)
    first, second = np.where(gaps, np.nan, first), np.where(gaps, np.nan, second)
    subjects = (~gaps).sum(1)
    tests = np.full((4, len(cells)), np.nan)
    if (tested := (subjects > 1) & np.array(valid)).any():
        differences, gain = (first - second)[tested], family == COMBINING
        low, high, p = t_test(differences, shared_training=across)
        if not across:
            p = sign_flips(differences, seed, two_sided=not gain).p
        elif gain:
            p = one_sided(np.nanmean(differences, 1), p)
        tests[:, tested] = np.maximum(low, -1), np.minimum(high, 1), p, holm(p)
    means = mean_and_sd(first)[0].tolist(), mean_and_sd(second)[0].tolist()
    pairs = []
    for n in np.flatnonzero(subjects).tolist():
        (a, b), (ci_low, ci_high, p_own, p_holm) = cells[n], known(tests[:, n])
        numbers = means[0][n], means[1][n], ci_low, ci_high, p_own, p_holm
        pairs.append(Pair(a, b, *numbers, family, int(subjects[n])))
    return pairs


def side_by_side(pins: Sequence[GroupPin]) -> tuple[list[str], Floats]:
    """Everyone's name, and the AUCs (pins, participants) with NaN for a gap."""
    own = [dict(pin.aucs) for pin in pins]
    subjects = sorted({subject for each in own for subject in each}, key=natural)
    return subjects, np.array([[each.get(name, np.nan) for name in subjects] for each in own])


def paired(pairs: Sequence[tuple[GroupPin, GroupPin]], family: str = "") -> list[Pair]:
    """Participants are matched by name. If any pin is `across`, all get that wider variance."""
    for pair in pairs:
        a, b = (dict(pin.aucs) for pin in pair)
        if a.keys().isdisjoint(b):
            raise InputError(
                f"No participant is in both results: one has {listed(a, 3)}, and the other "
                f"{listed(b, 3)}. Give the same people the same names, with a table of files."
            )
    if not pairs:
        return []
    pins = [pin for pair in pairs for pin in pair]
    aucs = side_by_side(pins)[1]
    return over_participants(
        [(a.cell, b.cell) for a, b in pairs],
        aucs[::2],
        aucs[1::2],
        family=family,
        valid=[a.testable and b.testable for a, b in pairs],
        across=any(pin.across for pin in pins),
        seed=SEED,
    )


def every_pair(pins: Sequence[GroupPin]) -> list[Pair]:
    """In the order (0, 1), (0, 2) … (1, 2) …"""
    if not 2 <= len(pins) <= MOST_RESULTS:
        raise InputError(f"Choose 2 to {MOST_RESULTS} results to compare, not {len(pins):,}.")
    return paired(list(combinations(pins, 2)))


def paired_figure(pins: Sequence[GroupPin], name: str = "group-pairs") -> Figure:
    """Each participant as a line through their AUCs, and each result's mean as a bar."""
    subjects, aucs = side_by_side(pins)
    x, places = Axis.named("", [f"({n})" for n in range(1, len(pins) + 1)]), np.arange(len(pins))
    marks: list[Mark] = [Line(x.limits, (0.5, 0.5), "muted", dash=1)]
    for subject, own in zip(subjects, aucs.T, strict=True):
        marks.append(Line(places, own, "faint", key=subject))
    for place, (pin, label) in enumerate(zip(pins, _labels(pins), strict=True)):
        (keys, values), colour = zip(*pin.aucs, strict=True), series_colour(place)
        marks.append(Points(np.full(len(keys), place), values, colour, "paper", 6, keys=keys))
        marks.append(Line((place - 0.2, place + 0.2), (pin.auc, pin.auc), colour, 3, label=label))
    plot = Plot(marks, x, Axis.around("AUC", aucs, [0.5]), legend_title="Mean AUC")
    return Figure([plot], name, caption="A line joins the results of one participant.")


def pinned_curves(pins: Sequence[GroupPin]) -> Figure:
    colours = [series_colour(number) for number in range(len(pins))]
    marks: list[Mark] = [Line((0, 1), (0, 1), "muted", dash=1)]
    for pin, label, colour, dash in zip(pins, _labels(pins), colours, dashes(colours), strict=True):
        fpr = np.r_[0, np.linspace(0, 1, len(pin.curve))]
        marks.append(Line(fpr, np.r_[0, pin.curve], colour, 2, dash, label=label))
    x, y = Axis("False positive rate", (-0.01, 1.01)), Axis("True positive rate", (-0.01, 1.01))
    return Figure([Plot(marks, x, y, aspect=1, legend_title="Mean AUC")], "group-pins")


def _labels(pins: Sequence[GroupPin]) -> list[str]:
    named = zip(pins, pin_names(pins), strict=True)
    return [f"({number}) {name}  {pin.auc:.2f}" for number, (pin, name) in enumerate(named, 1)]
