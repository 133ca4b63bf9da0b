"""Classifiers side by side, on one row's features and the same folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eegclass.comparison.pairs import compare_family
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.result_table import CELL, Pair
from eegclass.comparison.results import Result
from eegclass.comparison.rows import Row
from eegclass.plotting.colours import series_colour
from eegclass.plotting.marks import Axis, Figure, Line, Mark, Plot, Points
from eegclass.plotting.roc import Shown, roc_plot, title_of
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, long_table
from eegclass.questions.group import AVERAGED, Group
from eegclass.questions.plots import POINTS, points_plot, spelled
from eegclass.settings.catalogue import (
    CLASSIFIERS,
    USUAL_CLASSIFIER,
    classifier_words,
    title_of_classifier,
)
from eegclass.statistics.estimates import LEVEL, holm
from eegclass.statistics.group import sign_flips, t_test
from eegclass.table import Table
from eegclass.words import listed
from eegclass.work import progress

PAIRED = "difference", "ci_low", "ci_high", "p", "p_holm"
COSTS = "training_ms", "scoring_ms", "size_bytes"
COLUMNS = *CELL, "auc", "sd", *PAIRED, *COSTS


def lineup(focus: Focus) -> Iterator[Answer]:
    for found in compare_classifiers(focus.pipeline, focus.plain.row, focus.features):
        yield Answer(
            [classifiers_figure(found), differences_figure(found)],
            [classifiers_table(found)],
            listing=True,
            results=[(result, focus.table.request) for result in found.results],
            arrays=_arrays(found.results),
            row=focus.plain.row.name,
            method=_method(found),
        )


def _arrays(results: Sequence[Result]) -> dict[str, Labelled]:
    names = (Dimension("classifier", tuple(result.classifier for result in results)),)
    costs = np.array([_costs(result) for result in results], float).T
    arrays = {"auc": Labelled(np.array([result.auc for result in results]), names, "AUC", 0.5)}
    return arrays | {name: Labelled(own, names) for name, own in zip(COSTS, costs, strict=True)}


def _method(found: "Lineup") -> str:
    others = listed(classifier_words(name) for name in found.names[1:])
    return f"Logistic regression was compared on the same folds with {others}."


def _costs(result: Result) -> tuple[float, float, int | None]:
    return 1000 * result.cost.training, 1000 * result.cost.scoring, result.cost.size or None


@dataclass(frozen=True, eq=False)
class Lineup:
    """The classifiers, as far as they have been fitted."""

    names: tuple[str, ...]  # logistic regression first
    results: tuple[Result, ...] = ()
    pairs: tuple[Pair, ...] = ()  # each later result minus the first, corrected for their number


def compare_classifiers(
    pipeline: Pipeline, row: Row, features: str, classifiers: Sequence[str] | None = None
) -> Iterator[Lineup]:
    """The line-up after each classifier. One runs at a time, so that their times compare."""
    wanted = [*CLASSIFIERS, *pipeline.estimators] if classifiers is None else classifiers
    names = pipeline.settings.but(classifier=[USUAL_CLASSIFIER, *wanted]).classifier
    results: list[Result] = []
    for done, name in enumerate(names):
        progress("Comparing classifiers", done / len(names))
        results += pipeline.score([row], features, name)
        pairs = compare_family((result, results[0]) for result in results[1:])
        yield Lineup(names, tuple(results), tuple(pairs))


def classifier_colour(name: str) -> str:
    others = [other for other in CLASSIFIERS if other != USUAL_CLASSIFIER]
    if name in others:
        return series_colour(others.index(name))
    return "ink" if name == USUAL_CLASSIFIER else "muted"


def classifiers_figure(lineup: Lineup) -> Figure:
    """The ROC curves. Their keys are the classifiers' names."""
    shown = [
        Shown(r, title_of_classifier(r.classifier), classifier_colour(r.classifier), r.classifier)
        for r in lineup.results
    ]
    first = lineup.results[0]
    title = f"{first.row.name}: {title_of(first.design, first.features)}"
    return Figure([replace(roc_plot(shown), title=title)], "classifiers")


def differences_figure(lineup: Lineup) -> Figure:
    """Each classifier's AUC minus that of logistic regression, with its 95% interval."""
    names = lineup.names[1:]
    marks: list[Mark] = [Line((0, 0), (-0.5, len(names) - 0.5), "muted", dash=1)]
    ends = [0.05]
    for place, pair in enumerate(lineup.pairs):
        name = pair.first.classifier
        colour = classifier_colour(name)
        if pair.ci_low is not None and pair.ci_high is not None:
            marks.append(Line((pair.ci_low, pair.ci_high), (place, place), colour, 2, key=name))
        ends += [pair.difference, pair.ci_low or 0, pair.ci_high or 0]
        fill = colour if pair.significant else "paper"
        marks.append(Points([pair.difference], [place], fill, colour, 9, 2, [name]))
    reach = 1.1 * float(np.abs(ends).max())
    x = Axis("AUC minus logistic regression", (-reach, reach))
    y = Axis.named("", [title_of_classifier(name) for name in names] or [""], downwards=True)
    caption = f"Paired on the same folds, with 95% intervals. Filled: corrected p ≤ {LEVEL}."
    if lineup.results[0].design.folds.confounded:
        caption = "Class and time are confounded, so there are no intervals."
    return Figure([Plot(marks, x, y)], "classifier-differences", caption=caption)


def classifiers_table(lineup: Lineup) -> Table:
    """Differences are from logistic regression. Times and sizes are of one model on one fold."""
    rows = [
        (
            *result.cell,
            result.auc,
            result.sd,
            *(getattr(pair, name, None) for name in PAIRED),
            *_costs(result),
        )
        for result, pair in zip(lineup.results, (None, *lineup.pairs), strict=True)
    ]
    return Table("classifiers", COLUMNS, rows)


def of_group(group: Group) -> Answer:
    """Each classifier is paired with logistic regression within participants."""
    people = group.arrays["auc"]
    names = [str(name) for name in people.dimensions[1].labels]
    titles = [title_of_classifier(name) for name in names]
    gains = people.values[:, 1:] - people.values[:, :1]
    paired = np.full((len(PAIRED), len(names)), np.nan)
    paired[0, 1:], method = gains.mean(0), AVERAGED
    if not group.no_test:
        p = sign_flips(gains.T, group.seed, two_sided=True).p
        paired[1:, 1:] = *t_test(gains.T)[:2], p, holm(p)
        method = (
            "The differences were tested by flipping their signs within participants, two-sided "
            "and with Holm's correction."
        )
    columns = {
        "auc": people.mean().values,
        "sd": people.sd(),
        **dict(zip(PAIRED, paired, strict=True)),
    }
    columns |= {name: group.arrays[name].mean().values for name in COSTS}
    head = {"channels": group.row, "features": group.features}
    table = long_table("classifiers", people.dimensions[1:], columns, head)
    starred = [
        f"{title} *" if p <= LEVEL else title for title, p in zip(titles, paired[-1], strict=True)
    ]
    differences = replace(people, values=gains, title="AUC minus logistic regression", chance=0)
    test = group.no_test or f"* Corrected p ≤ {LEVEL}."
    figures = [
        Figure(
            [points_plot(spelled(people, titles), group.title)],
            "classifiers",
            caption=group.caption(POINTS),
        ),
        Figure(
            [points_plot(spelled(differences, starred[1:]), "")],
            "classifier-differences",
            caption=f"Paired within participants. {test}",
        ),
    ]
    return Answer(figures, [table, group.each_table("auc")], listing=True, method=method)
