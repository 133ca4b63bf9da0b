"""Folds that a recording's design cannot fool: blocks, overlapping trials and pooled files."""

from dataclasses import replace
from math import erfc, sqrt

import numpy as np

from eegclass import work
from eegclass.errors import InputError
from eegclass.scoring.dealing import Flags, Numbers, class_counts, deal, firsts, holds_every_class
from eegclass.scoring.folds import Folds
from eegclass.settings.validation import Splitting
from eegclass.trials import Trials
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import counted, listed

FEWEST_BLOCKS = 3
RUNS_TEST_LEVEL = 0.001


def split_trials(
    trials: Trials,
    splitting: Splitting,
    *,
    baseline: tuple[float, float] | None = None,
    held_out: Flags | None = None,
) -> Folds:
    """The folds of a scheme or, given `held_out` trials, the one fold that tests on them."""
    if held_out is not None:
        _require_classes(trials, held_out)
        folds = design_rules(trials, splitting, held_out)
        return replace(folds, train=~held_out[None], test=held_out[None], whole_files=True)
    folds = design_rules(trials, splitting, np.ones(len(trials), bool))
    folds = replace(folds, overlap=_overlap(trials, baseline))
    if splitting.scheme == "by-file":
        test = _whole_files(trials)
        return replace(folds, train=~test, test=test, whole_files=True)
    return _dealt(trials, splitting, folds)


def design_rules(trials: Trials, splitting: Splitting, tested: Flags) -> Folds:
    """The strata and blocks, which every scheme respects. There are no folds yet."""
    stratum, scored, notes = _strata(trials, tested)
    block = _blocks(trials, splitting.blocks if stratum is trials.file else "yes")
    starts = firsts(block)
    fewest = np.bincount(trials.label[starts[scored[starts]]]).min()
    confounded = bool(fewest < FEWEST_BLOCKS)
    if confounded:
        block = np.arange(len(trials))
        notes.append(
            f"A class has only {counted(fewest, 'block')} of trials, so class and time are "
            "confounded: slow drift alone could give these AUCs. They have no interval or p-value."
        )
    elif len(starts) < len(trials):
        notes.append(f"The trials form {len(starts)} blocks. Each stays whole in one fold.")
    none = np.zeros((0, len(trials)), bool)
    return Folds(none, none, stratum, block, confounded, tuple(notes))


def _dealt(trials: Trials, splitting: Splitting, rules: Folds) -> Folds:
    notes = list(rules.notes)
    shuffled = splitting.scheme == "shuffled"
    if shuffled and rules.confounded:
        shuffled = False
        notes.append("The folds are not shuffled, as neighbours in time would give the class away.")
    random = np.random.default_rng(splitting.seed) if shuffled else None
    everything, times = np.ones(len(trials), bool), splitting.repeats if shuffled else 1
    size = 32 * times * min(splitting.folds, len(trials)) * len(trials)
    work.require_memory(size, "The folds", "Ask for fewer folds or repeats.")
    repeats = [deal(trials.label, rules, everything, splitting.folds, random) for _ in range(times)]
    if (count := len(repeats[0])) < splitting.folds:
        notes.append(f"There are {count} folds, not {splitting.folds}: each must hold every class.")
    test = np.concatenate(repeats)
    train = rules.apart_from(test)
    if not holds_every_class(train, trials.label).all():
        raise InputError(
            f"Trials of {trials.duration:g} s overlap so much that a fold has nothing left to "
            f"train on. Shorten the trials{', or use contiguous folds' if shuffled else ''}."
        )
    if (train != ~test).any():
        notes.append("Trials overlap in time. None trains a model that is tested on its neighbour.")
    return replace(rules, train=train, test=test, notes=tuple(notes), repeats=len(repeats))


def _whole_files(trials: Trials) -> Flags:
    masks = trials.file == np.unique(trials.file)[:, None]
    test = masks[holds_every_class(masks, trials.label)]
    if len(test) < 2:
        raise InputError(
            "Leaving one file out needs two or more files that each hold every class, and "
            f"{listed(trials.files)} {'is' if len(masks) == 1 else 'are'} not that. "
            "Pool more recordings, or choose another scheme."
        )
    return test


def _require_classes(trials: Trials, held_out: Flags) -> None:
    for mask, role in (~held_out, "training"), (held_out, "test"):
        counts = np.bincount(trials.label[mask], minlength=len(trials.classes))
        if counts.min() < FEWEST_TRIALS:
            files = listed(trials.files[file] for file in np.unique(trials.file[mask]))
            raise InputError(
                f"The {role} recordings{f' ({files})' if files else ''} hold "
                f'{counted(counts.min(), "usable trial")} of "{trials.classes[counts.argmin()]}", '
                f"and each class needs {FEWEST_TRIALS}. Choose other {role} recordings; "
                "a copy of a training recording does not count as a test."
            )


def _strata(trials: Trials, tested: Flags) -> tuple[Numbers, Flags, list[str]]:
    """Files are the strata, so that recognising one earns no AUC, unless files are the classes.

    Also gives the trials that earn an AUC.
    """
    files = np.unique(trials.file[tested])
    counts = class_counts(trials.label[tested], trials.file[tested], len(trials.classes))
    mixed = counts.all(1)
    if counts[mixed].sum(0).min() < FEWEST_TRIALS or counts.min(1).sum() < 2:
        return np.zeros_like(trials.file), tested, []
    note = (
        f"A class is absent from {listed(trials.files[file] for file in files[~mixed])}. "
        "Those trials earn no AUC, which compares trials only within a file."
    )
    return trials.file, np.isin(trials.file, files[mixed]), [] if mixed.all() else [note]


def _blocks(trials: Trials, runs_are_blocks: str) -> Numbers:
    events = firsts(trials.event)
    starts = np.diff(trials.event, prepend=-1) != 0
    if runs_are_blocks == "yes" or (
        runs_are_blocks == "auto"
        and runs_test(trials.label[events], trials.file[events]) < RUNS_TEST_LEVEL
    ):
        starts = (np.diff(trials.label, prepend=-1) != 0) | (np.diff(trials.file, prepend=-1) != 0)
    return np.cumsum(starts) - 1


def runs_test(label: Numbers, file: Numbers) -> float:
    """The chance of so few runs of one class, were labels shuffled within each file.

    With F2 = Σ nₖ(nₖ−1) and F3 = Σ nₖ(nₖ−1)(nₖ−2) over the class sizes, the number of equal
    neighbours among n labels has mean F2/n and variance (F2(n−3) + F2²/n − 2 F3) / (n(n−1)).
    """
    excess = variance = 0.0
    for labels in np.split(label, firsts(file)[1:]):
        n, sizes = len(labels), np.bincount(labels).astype(float)
        if n > 1:
            f2, f3 = (sizes * (sizes - 1)).sum(), (sizes * (sizes - 1) * (sizes - 2)).sum()
            excess += (labels[1:] == labels[:-1]).sum() - f2 / n
            variance += (f2 * (n - 3) + f2**2 / n - 2 * f3) / (n * (n - 1))
    return erfc((excess - 0.5) / sqrt(2 * variance)) / 2 if variance > 1e-9 else 1.0


def _overlap(trials: Trials, baseline: tuple[float, float] | None) -> Numbers:
    """The first trial that each shares a sample with, and the one after the last.

    A trial's samples include its baseline, which is subtracted from it.
    """
    length = np.ptp([trials.tmin, trials.tmax, *(baseline or ())])
    reach = length - 0.5 / trials.rate
    time = trials.onset + trials.file * (np.ptp(trials.onset) + 2 * length)
    return np.array([np.searchsorted(time, time - reach), np.searchsorted(time, time + reach)])
