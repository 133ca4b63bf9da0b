"""AUC against the number of principal components."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.pipeline import Pipeline, results_of
from eegclass.comparison.result_table import CELL
from eegclass.comparison.results import Result
from eegclass.comparison.rows import Row
from eegclass.models.classifiers import fit_components
from eegclass.plotting.colours import row_colour
from eegclass.plotting.marks import Axis, Band, Figure, Line, Mark, Plot, Points
from eegclass.plotting.roc import title_of
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, long_table
from eegclass.questions.group import Group
from eegclass.questions.plots import CURVES, chance_line, curves_plot
from eegclass.table import Table

COUNTS = 1, 2, 5, 10, 20, 50, 100, 200, 500
METHOD = "The number of principal components was varied, with PCA fitted inside each fold."


def components(focus: Focus) -> Iterator[Answer]:
    curve = component_curve(focus.pipeline, focus.plain.row, focus.features, focus.classifier)
    rows = [(*result.cell, count, result.auc, result.sd) for count, result in curve.items()]
    table = Table("components", (*CELL, "components", "auc", "sd"), rows)
    results = [
        (result, focus.pipeline.but(derive="pca", components=count).request)
        for count, result in curve.items()
    ]
    counts = Dimension("components", (*list(curve)[:-1], "all"), "Principal components")
    auc = Labelled(np.array([result.auc for result in curve.values()]), (counts,), "AUC", 0.5)
    yield Answer(
        [components_figure(curve)],
        [table],
        results=results,
        arrays={"auc": auc},
        row=focus.plain.row.name,
        method=METHOD,
    )


def component_curve(
    pipeline: Pipeline, row: Row, features: str, classifier: str = "logistic"
) -> dict[int, Result]:
    """The table's result under `derive="pca"`, untuned, for rising counts up to all there are."""

    def inputs(fold: int) -> NDArray:
        return pipeline.inputs([row], features, fold)[0]

    def compute() -> dict[int, Result]:
        design, model = pipeline.design, pipeline.model(classifier)
        most = min(inputs(0).shape[1], int(design.folds.train.sum(1).max()) - 1)
        counts = (*(count for count in COUNTS if count < most), most)
        fits = fit_components(
            model, inputs, design.targets, design.folds, pipeline.settings, counts
        )
        results = (results_of(fit, [row], features, classifier, design)[0] for fit in fits)
        return dict(zip(counts, results, strict=True))

    key = "components", pipeline.key, pipeline.settings.C, row, features, classifier
    return pipeline.cache.get(key, compute)


def components_figure(curve: dict[int, Result]) -> Figure:
    """The points' keys are the numbers of components."""
    full, counts = curve[max(curve)], [str(count) for count in curve]
    auc, sd = np.transpose([(result.auc, result.sd) for result in curve.values()])
    at, colour = np.arange(len(auc)), row_colour(full.row.name)
    x = Axis.named("Principal components", [*counts[:-1], f"all {counts[-1]}"])
    y = Axis("AUC", (max(0, min(0.4, float((auc - sd).min()) - 0.02)), 1.01))
    marks: list[Mark] = [
        chance_line(x),
        Line(x.limits, (full.auc, full.auc), colour, dash=2),
        Band.about(at, auc, sd, colour),
        Line(at, auc, colour, 2),
        Points(at, auc, colour, size=7, keys=counts),
    ]
    title = f"{full.row.name}: {title_of(full.design, full.features, full.classifier)}"
    caption = "AUC ± SD over folds. Components are fitted inside each fold."
    return Figure([Plot(marks, x, y, title)], "components", caption=caption)


def of_group(group: Group) -> Answer:
    people = group.arrays["auc"]
    columns = {"auc": people.mean().values, "sd": people.sd()}
    table = long_table("components", people.dimensions[1:], columns, group.cell._asdict())
    plot = curves_plot(people, group.title, row_colour(group.row))
    figure = Figure([plot], "components", caption=group.caption(CURVES))
    return Answer([figure], [table, group.each_table("auc")])
