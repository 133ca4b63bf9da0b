"""A question for the whole group: each participant answers it, and its group rule sums them up."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any, NamedTuple

from eegclass.comparison import Cache, Comparison, Pipeline
from eegclass.comparison.cache import FOR_QUESTIONS
from eegclass.comparison.rows import combinable, combination
from eegclass.errors import InputError, one_of
from eegclass.questions import question
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, side_by_side
from eegclass.questions.group import Group
from eegclass.recordings import Recording
from eegclass.settings import Request
from eegclass.settings.catalogue import FEATURES
from eegclass.studies.participant import Attempt, attempts, with_usable_runs
from eegclass.studies.plan import Participant, Plan
from eegclass.studies.results import Study
from eegclass.studies.store import Store, key_of
from eegclass.studies.workers import Pace, Workers
from eegclass.words import merged_notes

PICKED = "These channels were picked for their AUCs, so there is no test. Name channels to get one."


class Asked(NamedTuple):
    """A question and its focus, by name. What the question does not read is left empty."""

    name: str
    rows: tuple[str, ...]
    features: str | None
    classifier: str
    target: str | None


def require_answerable(plan: Plan, names: Iterable[str]) -> None:
    for name in names:
        asked = question(name)
        if plan.design != "within":
            raise InputError(
                f'"{name}" is answered within each participant and then summed up, but this study '
                f"classifies {plan.design} participants. Ask it of a study with the design within."
            )
        if not asked.group_rule:
            raise InputError(
                f'"{name}" is about one recording, and has no group version. Ask it of a '
                "participant."
            )


def ask_group(
    study: Study,
    name: str,
    workers: Workers,
    store: Store,
    rows: Sequence[str] = (),
    features: str | None = None,
    classifier: str | None = None,
    target: str | None = None,
) -> Generator[Answer]:
    """The group's answer. It closes the workers as it ends."""
    with workers:
        require_answerable(study.plan, [name])
        features = one_of(FEATURES, features or study.main_features, "kind of feature")
        classifier = one_of(study.classifiers, classifier or study.classifiers[0], "classifier")
        target = one_of(study.classes, target or study.classes[-1], "class")
        leading = study.of_classifier(classifier).leading(study.main_features)
        selected = tuple(_spelled(study, row) for row in rows) or tuple(leading)
        reads = question(name).reads.split()
        asked = Asked(
            name,
            selected if "rows" in reads or ("row" in reads and rows) else (),
            features if "features" in reads else None,
            classifier,
            target if "target" in reads else None,
        )
        found, left_out = _contributions(study, asked, workers, store)
    arrays, notes = {}, merged_notes({subject: own.notes for subject, own in found.items()})
    for column in next(iter(found.values())).arrays:
        arrays[column], more = side_by_side({s: own.arrays[column] for s, own in found.items()})
        notes += more
    answering = tuple(each for each in study.outcomes if each.subject in found)
    no_claim = replace(study, outcomes=answering, subjects=tuple(found)).no_claim
    if set(selected) == set(leading) and _only_of(selected, next(iter(arrays.values())), study):
        no_claim = no_claim or PICKED
    group = Group(
        question=name,
        subjects=tuple(found),
        arrays=arrays,
        classes=study.classes,
        row=next(iter(found.values())).row,
        selected=selected,
        features=features,
        classifier=classifier,
        target=target if len(study.classes) > 2 else study.classes[-1],
        seed=study.settings.seed,
        members=_members(study, selected[0]),
        no_test=no_claim,
        notes=tuple(dict.fromkeys([*notes, *left_out])),
    )
    answer = question(name).sum_up(group)
    methods = merged_notes({subject: [own.method] for subject, own in found.items() if own.method})
    yield replace(answer, method=" ".join([*methods, answer.method]).strip(), left_out=left_out)


def _only_of(selected: Sequence[str], array: Labelled, study: Study) -> bool:
    """Whether an array has just the selected channels, and not all of the study's."""
    covered = [each.labels for each in array.dimensions if each.positions]
    return any(
        len(names) < len(study.channels) and set(names) <= set(selected) for names in covered
    )


def _members(study: Study, name: str) -> tuple[str, ...]:
    row = next((row for row in study.rows if row.name == name), None)
    channels = (row or combination(name, study.channels)).channels
    return tuple(each for each in study.best_first() if each in channels)


def _spelled(study: Study, typed: str) -> str:
    """A row as the group's table names it. A combination or a region stays as it is typed."""
    for row in study.rows:
        if row.name.casefold() == typed.casefold():
            return row.name
    combination(typed, study.channels)  # it refuses an unknown one
    return typed


def _contributions(
    study: Study, asked: Asked, workers: Workers, store: Store
) -> tuple[dict[str, Answer], list[str]]:
    """In the order of the study, and a sentence for whoever has none."""
    store.start()
    people = [each for each in study.plan.participants if each.subject in study.subjects]
    keys = {each.subject: key_of(store.key(each.subject, each.request), asked) for each in people}
    found, problems, pace = {}, {}, Pace("Asked", len(people), workers)
    for subject, key in keys.items():
        if entry := store.load_entry(key):
            found[subject] = _unpacked(*entry)
            pace.advance(computed=False)
    todo = [each for each in people if each.subject not in found]
    known = {text for _, text in study.problems}
    for subject, attempt in attempts(partial(contribute, asked), todo, workers, pace):
        problems[subject] = [text for text in attempt.problems if text not in known]
        if attempt.made:
            found[subject] = attempt.made
            if attempt.lasting:
                store.save_entry(keys[subject], *_packed(attempt.made), attempt.read)
    left_out = [
        f"Left out of {asked.name}, {s}: {text}" for s in keys for text in problems.get(s, ())
    ]
    if not found:
        raise InputError(" ".join([f'No participant could answer "{asked.name}".', *left_out[:1]]))
    return {subject: found[subject] for subject in keys if subject in found}, left_out


def contribute(asked: Asked, participant: Participant) -> Attempt[Answer]:
    """A worker's part. It keeps the answer's plain data, and needs no table or permutations."""

    def answer(request: Request, recordings: list[Recording]) -> Answer:
        pipeline = Pipeline(request, Cache(FOR_QUESTIONS), recordings).but(permutations=0)
        pipeline = pipeline.with_usable_combinations()[0]
        table = Comparison(pipeline.request, pipeline.design, pipeline.rows)
        rows = asked.rows
        if "rows" in question(asked.name).reads.split():  # this participant may lack some
            usable = {*table.row_names, *combinable(rows, table.channels)[0]}
            rows = tuple(row for row in rows if row in usable) or rows
        focus = Focus.on(table, pipeline, rows, asked.features, asked.classifier, asked.target)
        own = question(asked.name).last_answer(focus)
        return Answer([], arrays=own.arrays, row=own.row, notes=own.notes, method=own.method)

    return with_usable_runs(participant, answer)


def _packed(own: Answer) -> tuple[dict[str, Any], dict[str, Any]]:
    labels = {
        name: ([astuple(each) for each in a.dimensions], a.title, a.chance, a.two_sided)
        for name, a in own.arrays.items()
    }
    about = {"labels": labels, "words": (own.row, own.notes, own.method)}
    return about, {name: array.values for name, array in own.arrays.items()}


def _unpacked(about: dict[str, Any], values: Mapping[str, Any]) -> Answer:
    arrays = {
        name: Labelled(values[name], tuple(Dimension(*each) for each in dimensions), *rest)
        for name, (dimensions, *rest) in about["labels"].items()
    }
    row, notes, method = about["words"]
    return Answer([], arrays=arrays, row=row, notes=notes, method=method)
