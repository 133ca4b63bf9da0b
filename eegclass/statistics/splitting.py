"""Folds that a recording's design cannot fool: drift, blocks, overlapping trials, pooled files."""

from dataclasses import replace

import numpy as np

from eegclass import work
from eegclass.errors import InputError
from eegclass.settings.fields import Splitting
from eegclass.statistics.dealing import (
    FEWEST_FOLDS,
    MOST_FOLDS,
    Flags,
    class_counts,
    deal,
    firsts,
    holds_every_class,
    usual_fold_count,
)
from eegclass.statistics.folds import Folds
from eegclass.statistics.stretches import (
    Numbers,
    earliest_ends,
    lag_test,
    one_sided_ends,
    runs_test,
)
from eegclass.trials import Trials
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import counted, listed

FEWEST_BLOCKS = 3
ORDER_LEVEL = 0.01  # under this p, the order of the classes was not random
END_LEVEL = 0.002  # each end of each class is tried
LAG_LEVEL = 0.05  # laxer, as cutting a file into stretches costs little

ORDERS = {
    "stretches": "Each fold was a stretch of time, cut at the same moments for every class, at "
    "places that balanced the number and the timing of the classes.",
    "shuffled": "The folds were stratified and shuffled.",
    "each class in time": "Each class was cut into stretches of time by itself.",
}


def split_trials(
    trials: Trials,
    splitting: Splitting,
    *,
    baseline: tuple[float, float] | None = None,
    held_out: Flags | None = None,
) -> Folds:
    """The folds of a scheme or, given `held_out` trials, the one fold that tests on them."""
    tested = np.ones(len(trials), bool) if held_out is None else held_out
    if held_out is not None:
        _require_classes(trials, held_out)
    folds = design_rules(trials, splitting, tested)
    folds = replace(folds, detrended=len(firsts(folds.block)) < len(trials))
    if held_out is not None:
        fixed = _with_time_held_fixed(trials, folds)
        # Training trials keep their strata, so that no test label reaches the inner folds.
        stratum = np.where(held_out, fixed.stratum + folds.stratum.max() + 1, folds.stratum)
        folds = replace(fixed, stratum=np.unique(stratum, return_inverse=True)[1])
        return replace(folds, train=~held_out[None], test=held_out[None], whole_files=True)
    folds = replace(folds, overlap=_overlap(trials, baseline))
    if splitting.scheme == "by-file":
        test = _whole_files(trials)
        folds = _with_time_held_fixed(trials, folds)
        return replace(folds, train=~test, test=test, whole_files=True)
    return _dealt(trials, splitting, folds)


def design_rules(trials: Trials, splitting: Splitting, tested: Flags) -> Folds:
    """The strata and blocks, which every scheme respects. There are no folds yet."""
    runs, scored, notes = _strata(trials, tested)
    stratum = np.zeros_like(trials.file) if runs is None else runs
    block = _blocks(trials, stratum, runs is None, splitting.blocks)
    starts = firsts(block)
    counting = starts[scored[starts]]
    cause = _confound(trials.label[counting], stratum[counting], splitting.blocks)
    if cause:
        block = np.arange(len(trials))
        notes.append(
            f"{cause}, so class and time are confounded: slow drift alone could give these AUCs. "
            "They have no interval or p-value."
        )
        if len(trials.files) > len(trials.classes) and runs is None:
            notes.append(
                "The files are taken to be in the order of their recording. If the classes were "
                "in fact mixed in time, set Blocks to no (--blocks no)."
            )
    elif len(starts) < len(trials):
        notes.append(f"The trials form {len(starts)} blocks. Each stays whole in one fold.")
    none = np.zeros((0, len(trials)), bool)
    return Folds(none, none, stratum, block, bool(cause), tuple(notes), scored=scored)


def _confound(label: Numbers, stratum: Numbers, runs_are_blocks: str) -> str:
    """Why these blocks cannot tell class from time, or "" if they can."""
    sizes = np.bincount(label)
    if sizes.min() < FEWEST_BLOCKS:
        return f"A class has only {counted(sizes.min(), 'block')} of trials"
    if runs_are_blocks == "no":
        return ""
    orders = [label[stratum == each] for each in np.unique(stratum)]
    if len(orders[0]) == len(sizes) and all(np.array_equal(orders[0], each) for each in orders):
        return "Every file has one block of each class, in the same order"
    room = sum(len(earliest_ends(each, len(sizes), FEWEST_FOLDS)) for each in orders)
    if room < FEWEST_FOLDS and lag_test(label, stratum) < ORDER_LEVEL:
        return "A class comes only early or only late"
    return ""


def _with_time_held_fixed(trials: Trials, rules: Folds) -> Folds:
    """For folds that are no stretches of time: if a class comes early or late, the strata are."""
    starts = firsts(rules.block)
    if rules.confounded or lag_test(trials.label[starts], rules.stratum[starts]) >= LAG_LEVEL:
        return rules
    stretch = np.zeros(len(trials), np.intp)
    for each in np.unique(rules.stratum):
        own = rules.stratum == each
        count = usual_fold_count(trials.label, rules, own)
        parts = deal(trials.label, rules, own, count, in_stretches=True)
        stretch[own] = stretch.max() + 1 + np.arange(len(parts)) @ parts[:, own]
    note = "A class comes later on average, so trials are compared only within stretches of time."
    return replace(rules, stratum=stretch, notes=(*rules.notes, note))


def _without_one_sided_ends(label: Numbers, rules: Folds) -> Folds:
    """Where a class stops early or starts late, the rest is like a file that lacks it."""
    starts = firsts(rules.block)
    lacking = np.zeros(len(starts), bool)
    for each in np.unique(rules.stratum):
        own = rules.stratum[starts] == each
        lacking[own] = one_sided_ends(label[starts[own]], END_LEVEL)
    lacking = lacking[rules.block]
    if rules.confounded or rules.scored is None or not lacking.any():
        return rules
    note = (
        f"{counted(int(lacking.sum()), 'trial')} at the start or the end lie where a class never "
        "comes. They train the models, but earn no AUC."
    )
    stratum, scored = 2 * rules.stratum + lacking, rules.scored & ~lacking
    narrowed = replace(rules, stratum=stratum, scored=scored, notes=(*rules.notes, note))
    sizes = np.bincount(label[scored], minlength=label.max() + 1)
    if sizes.min() < FEWEST_TRIALS or holds_every_class(lacking[None], label)[0]:
        return rules
    folds = deal(label, narrowed, np.ones_like(scored), FEWEST_FOLDS, in_stretches=True)
    return narrowed if len(folds) == FEWEST_FOLDS else rules


def _dealt(trials: Trials, splitting: Splitting, rules: Folds) -> Folds:
    if splitting.scheme == "contiguous":
        rules = _without_one_sided_ends(trials.label, rules)
    scored = np.ones(len(trials), bool) if rules.scored is None else rules.scored
    usual = usual_fold_count(trials.label, rules, scored)
    wanted = splitting.folds or usual
    shuffled = splitting.scheme == "shuffled" and not rules.confounded
    repeats = splitting.repeats if shuffled else 1
    size = 32 * repeats * min(wanted, len(trials)) * len(trials)
    work.require_memory(size, "The folds", "Ask for fewer folds or repeats.")
    if shuffled:
        rules = _with_time_held_fixed(trials, rules)
    order, test = _test_masks(trials.label, rules, wanted, splitting.seed, shuffled, repeats)
    train = rules.apart_from(test)
    if not holds_every_class(train, trials.label).all():
        raise InputError(
            f"Trials of {trials.duration:g} s overlap so much that a fold has nothing left to "
            f"train on. Shorten the trials{', or use contiguous folds' if shuffled else ''}."
        )
    folds = replace(rules, train=train, test=test, repeats=repeats, order=order)
    return replace(folds, notes=(*rules.notes, *_notes(splitting, folds, usual)))


def _test_masks(
    label: Numbers, rules: Folds, wanted: int, seed: int, shuffled: bool, repeats: int
) -> tuple[str, Flags]:
    """The `Folds.order` and the masks. Many classes in few trials leave no room for stretches."""
    everything = np.ones(len(label), bool)
    if rules.confounded:
        return "each class in time", deal(label, rules, everything, wanted, in_stretches=False)
    if not shuffled:
        test = deal(label, rules, everything, wanted, in_stretches=True)
        if len(test) >= min(wanted, FEWEST_FOLDS):
            return "stretches", test
    random = np.random.default_rng(seed)
    each = [
        deal(label, rules, everything, wanted, in_stretches=False, random=random)
        for _ in range(repeats)
    ]
    return "shuffled", np.concatenate(each)


def _notes(splitting: Splitting, folds: Folds, usual: int) -> list[str]:
    notes, count = [], len(folds.first_repeat)
    if splitting.scheme == "shuffled" and folds.confounded:
        notes.append("The folds are not shuffled, as neighbours in time would give the class away.")
    if splitting.folds and count < splitting.folds:
        notes.append(f"There are {count} folds, not {splitting.folds}: each must hold every class.")
    if usual < min(count, MOST_FOLDS):
        notes.append(
            f"So many folds have few trials or blocks each, which biases the AUC. The default is "
            f"{usual} folds here."
        )
    if (folds.train != ~folds.test).any():
        notes.append("Trials overlap in time. None trains a model that is tested on its neighbour.")
    return notes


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


def _strata(trials: Trials, tested: Flags) -> tuple[Numbers | None, Flags, list[str]]:
    """Files or their runs are the strata, so that recognising one earns no AUC.

    There are none if files are the classes. Also gives the trials that earn an AUC.
    """
    run = trials.run
    runs = np.unique(run[tested])
    counts = class_counts(trials.label[tested], run[tested], len(trials.classes))
    mixed = counts.all(1)
    if counts[mixed].sum(0).min() < FEWEST_TRIALS or counts.min(1).sum() < 2:
        return None, tested, []
    lacking = np.unique(trials.file[np.isin(run, runs[~mixed])])
    note = (
        f"A class is absent from {'a run of ' if any(trials.run_starts) else ''}"
        f"{listed(trials.files[file] for file in lacking)}. "
        "Those trials earn no AUC, which compares trials only within a file."
    )
    return run, np.isin(run, runs[mixed]), [] if mixed.all() else [note]


def _blocks(
    trials: Trials, stratum: Numbers, files_are_classes: bool, runs_are_blocks: str
) -> Numbers:
    """A block is a run of one class in a stratum, however many events or files it spans.

    Short events in random order are blocks by themselves.
    """

    def changes(numbers: Numbers) -> Flags:
        return np.diff(numbers, prepend=-1) != 0

    runs = changes(trials.label) | changes(stratum)
    events = changes(trials.event)
    if files_are_classes:
        events = changes(trials.label) | changes(trials.run)
    if runs_are_blocks == "auto":
        in_runs = (
            files_are_classes
            or trials.in_pieces
            or np.bincount(trials.label[runs]).min() == 1
            or runs_test(trials.label[events], stratum[events]) < ORDER_LEVEL
        )
    else:
        in_runs = runs_are_blocks == "yes"
    return np.cumsum(runs if in_runs else events) - 1


def _overlap(trials: Trials, baseline: tuple[float, float] | None) -> Numbers:
    """The first trial that each shares a sample with, and the one after the last.

    A trial's samples include its baseline, which is subtracted from it.
    """
    length = np.ptp([trials.tmin, trials.tmax, *(baseline or ())])
    reach = length - 0.5 / trials.rate
    time = trials.onset + trials.file * (np.ptp(trials.onset) + 2 * length)
    return np.array([np.searchsorted(time, time - reach), np.searchsorted(time, time + reach)])


def fold_sentences(folds: Folds, file: Numbers, classes: int) -> tuple[str, ...]:
    sentences = _on_scheme(folds)
    if (blocks := len(np.unique(folds.block))) < len(folds.block):
        sentences.append(f"The trials formed {blocks} blocks, and no fold split a block.")
    if not folds.whole_files and (folds.train != ~folds.test).any():
        sentences.append("Training trials that overlapped a test trial were left out.")
    tested = folds.test.any(0)
    strata, files = len(np.unique(folds.stratum[tested])), len(np.unique(file[tested]))
    within = ["fold"] if len(folds) > 1 else []
    if strata > 1:
        within.append("stretch of time" if strata > files else "file")
    centred = f", pooled after centring them within each {' and '.join(within)}" if within else ""
    sentences.append(
        f"The AUC is the area under the ROC curve (Fawcett, 2006) of the held-out scores{centred}."
    )
    if folds.detrended:
        sentences.append("The scores' common linear trend over the trials was removed first.")
    if classes > 2:
        sentences.append("Each class was classified against the rest, and the AUCs were averaged.")
    return tuple(sentences)


def _on_scheme(folds: Folds) -> list[str]:
    count = len(folds.first_repeat)
    if len(folds) == 1:
        return [
            f"Models were trained on {counted(int(folds.train.sum()), 'trial')} and tested on "
            f"{counted(int(folds.test.sum()), 'trial')} from separate recordings."
        ]
    if not folds.order:
        return [f"Each of {count} files was left out in turn to test models trained on the rest."]
    again = f", repeated {folds.repeats} times" if folds.repeats > 1 else ""
    return [f"Models were cross-validated in {count} folds{again}.", ORDERS[folds.order]]
