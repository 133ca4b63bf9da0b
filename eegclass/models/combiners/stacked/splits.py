"""The fits that a cross-validation needs: each fold's own, and those that teach it the shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.models.combiners.stacked.steps import Numbers
from eegclass.statistics import Folds, inner_folds

Flags = NDArray[np.bool_]

INNER_FOLDS = 5  # where the other folds cannot serve
ENOUGH_INNER = 600  # scored trials; more would hardly change a handful of shares
FEWEST_PAIRED = 4  # folds; of three, a fit that is blind to two would learn from too little
MOST_PAIRED = 20  # folds in one batch
SMALLEST_PAIRED = 4  # trials in a fold, so that they can be compared with each other


class Split(NamedTuple):
    train: Flags
    scored: Numbers  # trials, none of which it trains on


class Inner(NamedTuple):
    """Some of a fold's training trials, as a fit that is also blind to that fold scores them."""

    fit: int
    part: slice  # of the fit's scored trials, in which strata are runs


@dataclass(frozen=True, eq=False)
class Batch:
    """Folds that share their fits. The first fits are the folds' own, in order."""

    folds: Numbers
    fits: list[Split]
    inner: list[list[Inner]]  # for each fold
    stratum: Numbers  # (trials,)

    @cached_property
    def training(self) -> Numbers:
        """The trials that any fit trains on."""
        return np.flatnonzero(np.any([fit.train for fit in self.fits], 0))

    @cached_property
    def groups(self) -> tuple[list[Numbers], Flags]:
        """Trials that train the same fits, and which fits those are, as (fits, groups)."""
        masks = np.array([fit.train[self.training] for fit in self.fits])
        _, first, group = np.unique(
            np.packbits(masks, axis=0), axis=1, return_index=True, return_inverse=True
        )
        return [self.training[group == each] for each in range(len(first))], masks[:, first]

    @cached_property
    def cells(self) -> list[tuple[Numbers, Numbers]]:
        """For each fold, its inner trials, and the lengths of their runs of one fit and stratum."""
        found, none = [], np.zeros(0, np.intp)
        for parts in self.inner:
            trials = [self.fits[fit].scored[part] for fit, part in parts]
            sizes = [np.unique(self.stratum[each], return_counts=True)[1] for each in trials]
            found.append((np.concatenate([none, *trials]), np.concatenate([none, *sizes])))
        return found


def batches(folds: Folds, label: Numbers) -> Iterator[Batch]:
    """Batches that hold every fold once."""
    for repeat in np.split(np.arange(len(folds)), folds.repeats):
        count = -(-len(repeat) // MOST_PAIRED)
        for chosen in (repeat[first::count] for first in range(count)):
            if batch := _paired(folds, chosen):
                yield batch
            else:
                yield from (nested(folds, label, fold) for fold in chosen)


def nested(folds: Folds, label: Numbers, fold: int) -> Batch:
    """One fold, with folds of its own inside its training trials."""
    inner = inner_folds(folds, label, fold, INNER_FOLDS)
    fits = [Split(folds.train[fold], np.flatnonzero(folds.test[fold]))]
    if len(inner):
        wanted = min(len(inner), int(np.ceil(ENOUGH_INNER / inner.test.sum(1).mean())))
        for each in (2 * np.arange(wanted) + 1) * len(inner) // (2 * wanted):
            fits.append(Split(inner.train[each], _by_stratum(inner.test[each], inner.stratum)))
    parts = [Inner(fit, slice(None)) for fit in range(1, len(fits))]
    return Batch(np.array([fold]), fits, [parts], inner.stratum)


def _paired(folds: Folds, chosen: Numbers) -> Batch | None:
    """A fit that is blind to folds i and j scores j for the shares of i, and i for those of j.

    That nearly halves the fits, and keeps all that the folds respect. Large folds pair only with
    their neighbours. Gives None if the folds are too few or small, or do not train on each other.
    """
    train, test, count = folds.train[chosen], folds.test[chosen], len(chosen)
    if count < FEWEST_PAIRED or test.sum(1).mean() < SMALLEST_PAIRED:
        return None
    reach = np.ceil(ENOUGH_INNER / 2 / test.sum(1).mean())
    fits = [Split(own, np.flatnonzero(tested)) for own, tested in zip(train, test, strict=True)]
    inner: list[list[Inner]] = [[] for _ in chosen]
    for i, j in combinations(range(count), 2):
        work.checkpoint()
        if min(j - i, count + i - j) <= reach and (both := train[i] & train[j]).any():
            for_i = _by_stratum(test[j] & train[i], folds.stratum)
            for_j = _by_stratum(test[i] & train[j], folds.stratum)
            inner[i].append(Inner(len(fits), slice(len(for_i))))
            inner[j].append(Inner(len(fits), slice(len(for_i), None)))
            fits.append(Split(both, np.concatenate([for_i, for_j])))
    batch = Batch(chosen, fits, inner, folds.stratum)
    scored = np.array([len(trials) for trials, _ in batch.cells])
    return batch if (2 * scored >= np.minimum(train.sum(1), ENOUGH_INNER)).all() else None


def _by_stratum(mask: Flags, stratum: Numbers) -> Numbers:
    trials = np.flatnonzero(mask)
    return trials[np.argsort(stratum[trials], kind="stable")]
