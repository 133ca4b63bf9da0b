"""What is wrong with the recordings behind some trials, and which setting would mend it.

The thresholds are our own heuristic. They leave the public recordings in the tests alone.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import chdtrc

from eegclass.recordings.recording import Recording, eeg_indices
from eegclass.settings import Cleaning
from eegclass.trials.bad_channels import NOISY, RAILED, UNCORRELATED, check_channels
from eegclass.trials.channels import FLAT, left_out_phrases
from eegclass.trials.cleaning import CleaningPlan
from eegclass.trials.steps.repair import interpolable
from eegclass.trials.trials import FEWEST_TRIALS, Fault, Remedy, Trials
from eegclass.words import listed

SYMPTOMS = {
    FLAT: "dead, with almost no signal",
    RAILED: "railed, at the limit of the amplifier",
    NOISY: "far noisier than the other channels",
    UNCORRELATED: "unlike every other channel, as with a loose electrode",
}
SPIKE_TRIALS = 15  # are looked at
SPIKE_SIZE = 150.0  # µV after filtering; evoked responses stay far below
SPIKE_TIMES = 10  # the usual size of the channel's signal
SPIKE_LONGEST = 0.1  # seconds above half its height; a blink lasts longer
SPIKE_MARGIN = 0.05  # seconds for the filter to settle
HUGE_TRIALS = 100  # are looked at
HUGE_SIZE, HUGE_TIMES, HUGE_SHARE = 1000.0, 10, 0.1  # µV; times the usual span; of the trials
HUM_IN_BAND, HUM_FILTERED = 0.5, 20.0  # mains amplitude over the EEG's that is worth a word
FILTER_SLOPE = 1.25  # a low-pass stops what lies this many times above its edge
UNEVEN_P, UNEVEN_SHARE = 0.01, 0.15  # by a χ² test, and between the classes' shares of lost trials


def find_faults(
    recordings: Sequence[Recording], cleaning: Cleaning, plan: CleaningPlan, trials: Trials
) -> tuple[Fault, ...]:
    """The gravest first."""
    return (
        *_spike(trials),
        *_huge_trials(cleaning, trials),
        *_bad_channels(recordings, cleaning, plan, trials),
        *_uneven_rejection(cleaning, trials),
        *_mains_hum(recordings, plan, trials),
    )


def _spike(trials: Trials) -> Iterator[Fault]:
    eeg = eeg_indices(trials.channels)
    if not eeg or len(trials) < FEWEST_TRIALS:
        return
    some = np.unique(np.linspace(0, len(trials) - 1, SPIKE_TRIALS).astype(int))
    signal = trials.data[np.ix_(np.array(eeg), some)]
    suspects = np.flatnonzero(np.ptp(signal.mean(axis=1), axis=1) > SPIKE_SIZE)
    if not len(suspects):
        return
    signal = signal[suspects] - np.median(signal[suspects], axis=2, keepdims=True)
    shared = abs(np.median(signal, axis=1))  # (suspects, samples): what most trials have
    peaks = shared.max(axis=1)
    seconds = np.sum(shared > peaks[:, None] / 2, axis=1) / trials.rate
    usual = np.median(abs(signal), axis=(1, 2))
    spiked = (peaks > np.maximum(SPIKE_SIZE, SPIKE_TIMES * usual)) & (seconds <= SPIKE_LONGEST)
    if not spiked.any():
        return
    worst = shared[np.argmax(peaks * spiked)]
    after = trials.times[worst > worst.max() / SPIKE_TIMES].max() + SPIKE_MARGIN
    remedy = None
    if after < (trials.tmin + trials.tmax) / 2:
        remedy = Remedy("Start the trials after it", {"tmin": round(float(after), 2)})
    names = listed((trials.names[eeg[row]] for row in suspects[spiked]), 4)
    yield Fault(
        f"Most trials have a spike at {trials.times[worst.argmax()]:.2f} s in {names}, of "
        f"{worst.max():,.0f} µV after filtering. That is no brain response: a stimulator or a "
        "trigger cable may leak into the EEG, and could tell the classes apart.",
        remedy,
    )


def _huge_trials(cleaning: Cleaning, trials: Trials) -> Iterator[Fault]:
    eeg = eeg_indices(trials.channels)
    if cleaning.reject or not eeg or len(trials) < FEWEST_TRIALS:
        return
    some = np.unique(np.linspace(0, len(trials) - 1, HUGE_TRIALS).astype(int))
    spans = np.array([np.ptp(trials.data[row, some], axis=1) for row in eeg]).max(axis=0)
    share = np.mean(spans > max(HUGE_SIZE, HUGE_TIMES * np.median(spans)))
    if share >= HUGE_SHARE:
        yield Fault(
            f"About {share:.0%} of the trials span over {HUGE_SIZE:,.0f} µV, which no EEG does.",
            Remedy("Reject such trials", {"reject": "auto"}),
        )


def _bad_channels(
    recordings: Sequence[Recording], cleaning: Cleaning, plan: CleaningPlan, trials: Trials
) -> Iterator[Fault]:
    if cleaning.repair:
        return
    used = {*trials.names, *trials.reference}
    bad: dict[str, str] = {}
    for recording, indices in zip(recordings, plan.pooled.indices, strict=True):
        found = check_channels(recording).bad
        bad |= {name: found[i] for name, i in indices.items() if i in found and name in used}
    mendable = interpolable(plan.pooled, {*bad, *plan.unusable})[0]
    for reason, symptom in SYMPTOMS.items():
        if names := [name for name in bad if bad[name] == reason]:
            title = "Repair" if set(names) <= set(mendable) else "Leave out"
            yield Fault(
                f"{listed(names, 6)} {'are' if len(names) > 1 else 'is'} {symptom}.",
                Remedy(f"{title} bad channels", {"repair": True}),
            )
    flat = {
        name: FLAT
        for name in trials.left_out
        if name in plan.flat and trials.left_out[name] == FLAT
    }
    for phrase in left_out_phrases(flat):
        remedy = Remedy("Repair bad channels", {"repair": True})
        yield Fault(f"Left out {phrase}.", remedy if flat.keys() <= set(mendable) else None)


def _uneven_rejection(cleaning: Cleaning, trials: Trials) -> Iterator[Fault]:
    classes = len(trials.classes)
    labels = np.array([each.label for each in trials.dropped if each.for_artefact], int)
    lost = np.bincount(labels, minlength=classes)
    totals = lost + np.bincount(trials.label, minlength=classes)
    if not lost.any() or not totals.all() or not len(trials):
        return
    shares, overall = lost / totals, lost.sum() / totals.sum()
    chi_squared = np.sum(totals * (shares - overall) ** 2) / (overall * (1 - overall))
    if np.ptp(shares) < UNEVEN_SHARE or chdtrc(classes - 1, chi_squared) > UNEVEN_P:
        return
    each = listed(
        f"{share:.0%} of {name}" for name, share in zip(trials.classes, shares, strict=True)
    )
    yield Fault(
        f"The classes lose unequal shares of their trials to artefacts: {each}. Smaller artefacts "
        "may differ between them too.",
        Remedy("Remove eye movements", {"eyes": "regress"}) if cleaning.eyes == "keep" else None,
    )


def _mains_hum(
    recordings: Sequence[Recording], plan: CleaningPlan, trials: Trials
) -> Iterator[Fault]:
    humming: dict[int, dict[str, float]] = {}
    for recording, indices in zip(recordings, plan.pooled.indices, strict=True):
        bad, mains, hum = check_channels(recording)
        for name in trials.names:
            if indices[name] not in bad and mains != plan.filter.notch:
                own = humming.setdefault(mains, {})
                own[name] = max(own.get(name, 0), hum.get(indices[name], 0))
    for mains, sizes in humming.items():
        passes = mains < FILTER_SLOPE * plan.filter.high and mains < trials.rate / 2
        names = [name for name in sizes if sizes[name] > (HUM_IN_BAND if passes else HUM_FILTERED)]
        if names and passes:
            yield Fault(
                f"There is line noise at {mains} Hz in {listed(names, 4)}, within the band.",
                Remedy(f"Add a notch at {mains} Hz", {"notch": mains}),
            )
        elif names:
            yield Fault(
                f"Line noise at {mains} Hz is up to {max(sizes.values()):.0f} times the size of "
                f"the EEG in {listed(names, 4)}. The filter removes it, but it suggests "
                "poor contact."
            )
