"""Carries the user's choices over to other recordings, as far as they apply to them.

The names of classes stay within their experiment. Codes such as 1 and 2 mean "standard" and
"target" in one experiment, and "house" and "face" in the next. PhysioNet's T1 and T2 even change
their meaning from run to run.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eegclass.comparison import Cache, Comparison, Pipeline
from eegclass.comparison.steps import full_comparison
from eegclass.errors import InputError
from eegclass.recordings import Recording
from eegclass.settings import Request
from eegclass.settings.fields import by_file
from eegclass.studies.naming import alike, guess_runs
from eegclass.trials import class_choices, parse_class, suggest_classes
from eegclass.trials.file_names import groupings
from eegclass.trials.picking import pick
from eegclass.trials.rules import class_texts
from eegclass.trials.suggesting import likely_classes
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import listed

OTHER_SHARE = 0.2  # of the trials: a larger change in a class's share means another design
OTHER_PACE = 1.5  # and so does this factor in the usual time between events


@dataclass(frozen=True, eq=False)
class Visit:
    """Open recordings, and the request as it suits them."""

    request: Request
    recordings: list[Recording]
    choices: dict[str, int]  # what classes can be made of, with counts


def visit(request: Request, cache: Cache, named_in: Sequence[Path] = ()) -> Visit:
    """Classes that these recordings lack give way to a likely pair. The pickers show which."""
    class_from = request.settings.class_from
    if class_from == "file" and len(request.files) == 1:
        class_from = None
    try:
        recordings = Pipeline(request, cache).recordings
    except InputError:
        if not class_from:
            raise
        class_from = None
        recordings = Pipeline(request, cache).but(class_from=None).recordings
    names = {c.name.casefold() for recording in recordings for c in recording.channels}
    present = {
        setting: [name for name in getattr(request.settings, setting) if name.casefold() in names]
        for setting in ("add_channels", "bad_channels")
    }
    request = request.but(settings=request.settings.but(class_from=class_from, **present))
    classes = classes_for(request, recordings, named_in, cache)
    return Visit(request.but(classes=classes), recordings, class_choices(recordings, class_from))


def _pipeline_for(opened: Visit, cache: Cache) -> tuple[Pipeline, list[str]]:
    if not opened.request.classes:
        found = f"only the event {listed(opened.choices)}" if opened.choices else "no events"
        fields = {f: None for r in opened.recordings for f, of in r.fields.items() if len(of) > 1}
        remedy = (
            f"Under From, choose among the fields {listed(fields)}, or see Data → Events."
            if fields
            else 'Ctrl+click several recordings and take the classes from "each file", or '
            "choose an events file under More settings."
        )
        names = listed(recording.name for recording in opened.recordings)
        have = "have" if opened.recordings[1:] else "has"
        raise InputError(f"{names} {have} {found}, and two classes are needed. {remedy}")
    return Pipeline(opened.request, cache).with_usable_combinations()


def compare_visit(opened: Visit, cache: Cache) -> Iterator[Comparison]:
    """The table as it fills and gains its statistics."""
    pipeline, notes = _pipeline_for(opened, cache)
    for table in full_comparison(pipeline):
        yield replace(table, cautions=(*table.cautions, *notes)) if notes else table


def classes_for(
    request: Request, recordings: Sequence[Recording], named_in: Sequence[Path], cache: Cache
) -> tuple[str, ...]:
    """The request's classes if these recordings have them, or else a likely pair, or none.

    `named_in` are the recordings that were shown when the classes were chosen.
    """
    class_from = request.settings.class_from
    if by_file(class_from):
        return _of_files(request.classes, recordings)
    try:
        picked = [pick(recordings, spec) for spec in request.classes]
    except InputError:
        picked = []
    if len(picked) < 2 or not all(each.count for each in picked):
        return likely_classes(recordings)
    named = any(
        "=" in spec and each.name != spec
        for spec, each in zip(request.classes, picked, strict=True)
    )
    if named and named_in and not _same_experiment(request, recordings, named_in, cache):
        return tuple(class_texts([each.rule for each in picked]))
    return request.classes


def withheld_names(
    chosen: Sequence[str], shown: Sequence[str], recordings: Sequence[Recording]
) -> list[str]:
    """The names of the chosen classes, if those are shown here without them."""
    try:
        picked = [pick(recordings, spec) for spec in chosen] if chosen != shown else []
    except InputError:
        return []
    unnamed = class_texts([each.rule for each in picked])
    return [each.name for each in picked] if unnamed == list(shown) else []


def _of_files(specs: tuple[str, ...], recordings: Sequence[Recording]) -> tuple[str, ...]:
    choices = class_choices(recordings, "file")
    try:
        if len([parse_class(spec, choices) for spec in specs]) > 1:
            return specs
    except InputError:
        pass
    ways = groupings(recordings)
    likely = {word: len(files) for word, files in ways[0].items()} if ways else choices
    return suggest_classes(likely) or ()


def _same_experiment(
    request: Request, recordings: Sequence[Recording], named_in: Sequence[Path], cache: Cache
) -> bool:
    paths = [recording.path for recording in recordings]
    if set(paths) & set(named_in):
        return True
    runs = [(alike(run.task), alike(run.run)) for run in guess_runs([*named_in, *paths])]
    if set(runs[: len(named_in)]).isdisjoint(runs[len(named_in) :]):
        return False
    settings = request.settings.but(events=())  # those files belong to these recordings
    try:
        earlier = Pipeline(Request(files=tuple(named_in), settings=settings), cache).recordings
        return _same_design(earlier, recordings, request.classes)
    except InputError:
        return False


def _same_design(
    first: Sequence[Recording], second: Sequence[Recording], specs: Sequence[str]
) -> bool:
    """Whether the events come from the same field, in like shares and at a like pace."""
    if list(first[0].fields)[:1] != list(second[0].fields)[:1]:
        return False
    one, other = (Counter(n for r in each for n in r.events.name) for each in (first, second))
    for name in one | other:
        fewer, more = sorted((one[name], other[name]))
        if not fewer and more >= FEWEST_TRIALS:
            return False
    counts = np.array([[pick(each, spec).count for spec in specs] for each in (first, second)])
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    if abs(shares[0] - shares[1]).max() > OTHER_SHARE:
        return False
    commonest = other.most_common(1)[0][0]
    faster, slower = sorted((_pace(first, commonest), _pace(second, commonest)))
    return slower <= OTHER_PACE * faster


def _pace(recordings: Sequence[Recording], name: str) -> float:
    """The usual seconds between events of one kind, when they come in a row."""
    gaps = np.concatenate(
        [np.diff(r.events.sample[np.array(r.events.name) == name]) / r.rate for r in recordings]
    )
    return float(np.quantile(gaps, 0.25)) if gaps.size else 0.0
