"""Features that are cleaned alike for everyone, and the usual steps from them to a table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from math import ceil

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.control_features import MEASURES, Values
from eegclass.comparison.pipeline import Pipeline
from eegclass.comparison.results import Design
from eegclass.comparison.rows import table_rows
from eegclass.errors import InputError
from eegclass.features import Features, Recipe
from eegclass.features.clipping import clip, clip_limits
from eegclass.models.combiners import mixing_of
from eegclass.models.combiners.stacked import ExpertFeatures, ExpertRecipe, measure_experts
from eegclass.settings.catalogue import CONCATENATED
from eegclass.statistics.roc import Flags
from eegclass.studies.designs.cohort import Cohort, all_done
from eegclass.studies.designs.member import Controls, Member
from eegclass.studies.workers import Pace, Workers

SAMPLE_TRIALS = 100, 1000  # the fewest and the most that the experts' recipe is fitted on
SAMPLE_VALUES = 1 << 23

# By the name of a plain combiner, or of an expert's view: (channels or rows, cases, features).
Measured = dict[str, Values]


@dataclass(frozen=True, eq=False)
class Recipes:
    """How everyone is measured for the folds that test none of those in `fitted_on`."""

    fitted_on: Flags  # (participants,)
    plain: Mapping[str, Recipe]  # by combiner
    experts: ExpertRecipe

    @property
    def views(self) -> list[str]:
        return [f"view {number}" for number in range(len(self.experts.views))]

    def apply(self, signal: Values) -> Measured:
        measured = {name: recipe.apply(signal) for name, recipe in self.plain.items()}
        views = (values.swapaxes(0, 1) for values in self.experts.apply(signal).values)
        return measured | dict(zip(self.views, views, strict=True))


def fit_recipes(cohort: Cohort, masks: Sequence[Flags], workers: Workers) -> list[Recipes]:
    """For each mask, from its participants' mean covariance and equally many trials of each."""
    members, layout, settings = cohort.members, cohort.layout, cohort.request.settings
    most = np.clip(SAMPLE_VALUES // (len(layout.channels) * layout.data.shape[2]), *SAMPLE_TRIALS)
    summarise = partial(Member.summary, trials=ceil(most / len(members)))
    pace, summaries = Pace("Sampled", len(members), workers), {}
    for member, summary in all_done(summarise, members, workers, pace):
        summaries[member.subject] = summary
        pace.advance()
    rows = table_rows(layout.channels, settings.combine)
    mixings = {row.combiner: mixing_of(row.combiner) for row in rows if row.plain}

    def fit(mask: Flags) -> Recipes:
        own = [summaries[subject] for subject in compress(cohort.subjects, mask)]
        covariance = np.mean([each for each, _ in own], 0)
        plain = {
            name: replace(cohort.recipe, mixing=mixing(covariance) if mixing else None)
            for name, mixing in mixings.items()
        }
        sample = np.concatenate([trials for _, trials in own], 1)
        experts = measure_experts(sample, layout.rate, layout.band, clip=settings.clip)
        return Recipes(mask, plain, experts.recipe)

    return [fit(mask) for mask in masks]


def clipped(values: Values, fitted: Flags | slice = slice(None)) -> Values:
    """Features (channels, cases, features) within the limits of the `fitted` cases, in place."""
    return clip(values, clip_limits(values, np.arange(values.shape[1])[fitted]))


@dataclass(frozen=True, eq=False)
class JointFeatures:
    fitted_on: Flags  # (cases,)
    plain: Mapping[str, Features]
    experts: ExpertFeatures

    @classmethod
    def of(
        cls, each: Iterable[Measured], recipes: Recipes, owner: NDArray[np.intp]
    ) -> "JointFeatures":
        """`each` participant's features in turn. `owner` is the participant of each case."""
        plain: Measured = {}
        shapes = (view.shape for view in recipes.experts.views)
        views = tuple(np.empty((len(owner), *shape), np.float32) for shape in shapes)
        for number, measured in enumerate(each):
            own = owner == number
            for name in recipes.plain:
                if name not in plain:
                    channels, _, features = measured[name].shape
                    plain[name] = np.empty((channels, len(owner), features), np.float32)
                plain[name][:, own] = measured[name]
            for name, view in zip(recipes.views, views, strict=True):
                view[own] = measured[name].swapaxes(0, 1)
        fitted = recipes.fitted_on[owner]
        if recipes.experts.clip:
            for values in plain.values():
                clipped(values, fitted)
        by_combiner = {name: Features(plain[name], recipes.plain[name]) for name in plain}
        return cls(fitted, by_combiner, ExpertFeatures(views, recipes.experts))


def joined_controls(each: Sequence[Controls]) -> Controls:
    joined: Controls = {}
    for name in MEASURES:
        found = [controls[name] for controls in each]
        arrays = [values for values in found if not isinstance(values, str)]
        if reasons := [reason for reason in found if isinstance(reason, str)]:
            joined[name] = reasons[0]
        elif len({(len(values), values.shape[2]) for values in arrays}) > 1:
            joined[name] = "participants differ in the signal that it needs"
        else:
            joined[name] = np.concatenate(arrays, 1)
    return joined


class JointPipeline(Pipeline):
    """Its cases are the trials of all participants, or else each participant's mean."""

    def __init__(
        self,
        cohort: Cohort,
        design: Design,
        features: Sequence[JointFeatures] = (),
        controls: Controls | None = None,
        without_eyes: Callable[[], Pipeline] | None = None,
    ) -> None:
        super().__init__(cohort.request)
        self.design, self.key = design, cohort.key
        self._features, self._controls, self._without_eyes = features, controls, without_eyes

    def _blind_to(self, fold: int | None) -> JointFeatures:
        tested = self.design.folds.test[fold or 0]
        return next(each for each in self._features if not each.fitted_on[tested].any())

    def features(self, combiner: str = CONCATENATED, fold: int | None = None) -> Features:
        return self._blind_to(fold).plain[combiner]

    def expert_features(self, fold: int | None = None) -> ExpertFeatures:
        return self._blind_to(fold).experts

    def control_features(self) -> Controls:
        return self._controls or {}

    def with_eyes_removed(self) -> Pipeline:
        if self.settings.eyes != "keep":
            return self
        if not self._without_eyes:
            raise InputError("One held-out participant is not worth reading everyone again.")
        return self._without_eyes()
