"""AUC against the number of principal components."""

from dataclasses import dataclass

from numpy.typing import NDArray

from eegclass.analysis.pipeline import Pipeline, results_of
from eegclass.analysis.results import Result
from eegclass.analysis.rows import Row
from eegclass.models.classifiers import fit_components

COUNTS = 1, 2, 5, 10, 20, 50, 100, 200, 500


@dataclass(frozen=True, eq=False)
class ComponentCurve:
    """Each result is the table's under `derive="pca"` and its count of `components`, untuned."""

    counts: tuple[int, ...]  # rising; the last is all that there are
    results: tuple[Result, ...]


def component_curve(
    pipeline: Pipeline, row: Row, features: str, classifier: str = "logistic"
) -> ComponentCurve:
    def inputs(fold: int) -> NDArray:
        return pipeline.inputs([row], features, fold)[0]

    def compute() -> ComponentCurve:
        design = pipeline.design
        most = min(inputs(0).shape[1], int(design.folds.train.sum(1).max()) - 1)
        counts = (*(count for count in COUNTS if count < most), most)
        model = pipeline.model(classifier)
        fits = fit_components(
            model, inputs, design.targets, design.folds, pipeline.settings, counts
        )
        results = (results_of(fit, [row], features, classifier, design)[0] for fit in fits)
        return ComponentCurve(counts, tuple(results))

    key = "components", pipeline.key, pipeline.settings.C, row, features, classifier
    return pipeline.cache.get(key, compute)
