"""One logistic regression on all the training trials, as weights on the features themselves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.errors import InputError
from eegclass.models.derived import derive, scaling, standardised
from eegclass.models.estimators import Problem, make_estimator
from eegclass.models.logistic import fit_logistic
from eegclass.settings import Settings


class Equation(NamedTuple):
    """logit(p) = intercept + weights · x, for x in the features' own units."""

    weights: NDArray[np.float64]  # (targets, features)
    intercept: NDArray[np.float64]  # (targets,)

    def logits(self, inputs: NDArray) -> NDArray[np.float64]:
        """(trials, features) → (targets, trials)."""
        return self.weights @ inputs.T + self.intercept[:, None]


def fit_equation(
    inputs: NDArray, targets: NDArray, train: NDArray, settings: Settings, penalties: NDArray
) -> Equation:
    """Inputs (trials, features), and labels (targets, trials) with a penalty for each."""
    parts = []
    for labels, penalty in zip(targets, penalties, strict=True):
        work.checkpoint()
        if settings.derive == "none" or not np.ptp(inputs[train], axis=0).any():
            fit = fit_logistic(inputs[None], labels[None], train[None], penalty, weights=True)
            assert fit.weights is not None and fit.intercept is not None
            parts.append((fit.weights[0, 0, 0], fit.intercept[0, 0, 0]))
        else:
            parts.append(_through_derived(inputs, labels, train, settings, penalty))
    return Equation(*(np.array(part, float) for part in zip(*parts, strict=True)))


def _through_derived(
    inputs: NDArray, labels: NDArray, train: NDArray, settings: Settings, penalty: float
) -> tuple[NDArray, float]:
    values, axes = derive(standardised(inputs, train), labels, train, settings)
    if axes is None:
        raise InputError(
            f'With the derived features "{settings.derive}" a model is no weighted sum of the '
            "features, so it has no equation to show or save. Choose others, or none."
        )
    estimator = make_estimator("logistic", Problem(int(train.sum()), 1 / penalty), settings.seed)
    estimator.fit(values[train], labels[train])
    mean, sd = scaling(inputs, train)
    weights = axes @ estimator.coef_[0] / sd
    return weights, estimator.intercept_[0] - weights @ mean
