"""From recordings to trials, step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.errors import InputError, MissingSetting
from eegclass.recordings.guard import refusals_name_cut_files
from eegclass.recordings.recording import Recording
from eegclass.settings import Cleaning, Request, Settings
from eegclass.settings.fields import by_file
from eegclass.trials.channels import left_out_phrases, pool_channels, wanted_channels
from eegclass.trials.classes import classes_to_compare, resolve_classes
from eegclass.trials.cleaning import CleaningPlan, plan_cleaning
from eegclass.trials.dropping import (
    LEAST_EXCESS,
    OUTLIER_SDS,
    Ledger,
    drop_by_signal,
    drop_by_sketch,
    drop_misplaced,
)
from eegclass.trials.faults import find_faults
from eegclass.trials.file_names import file_classes
from eegclass.trials.filters import Timing, choose_filter
from eegclass.trials.picking import with_rules
from eegclass.trials.source import SignalCache, gather
from eegclass.trials.steps.reference import FixedReference
from eegclass.trials.trials import FEWEST_TRIALS, Trials
from eegclass.trials.window import (
    place_at_events,
    place_in_files,
    require_early_baseline,
    require_resolved_band,
)
from eegclass.words import listed, merged_notes

SNAPSHOT_RATE = 2  # Hz; at this rate or below, nothing is left of the usual band
UNLABELLED = "unlabelled"
APART = (
    "The eyes are removed from each file on its own, and the files are the classes, so the "
    "correction itself could tell them apart."
)


@refusals_name_cut_files
def cut_trials(
    recordings: Sequence[Recording],
    request: Request,
    *,
    timing: Timing = Timing.FORWARD_BACKWARD,
    screen: bool = True,
    cache: SignalCache | None = None,
) -> Trials:
    """The cleaned trials of two or more classes, with enough of each to cross-validate.

    Without `screen`, no trial is dropped for what its signal holds, not even for missing values.
    """
    rate, settings = _lowest_rate(recordings), request.settings
    wanted_channels(pool_channels(recordings), request)  # if there is no EEG, say that first
    _require_rate_and_unit(settings, recordings)
    specs = classes_to_compare(recordings, request.classes, settings.class_from)
    ledger = _candidates(recordings, request, specs, rate)
    require_resolved_band(settings, recordings, ledger.places.window)
    plan = _plan(recordings, request, ledger, timing, FEWEST_TRIALS)
    trials = _cut(recordings, settings, ledger, plan, screen, cache)
    ledger.require(FEWEST_TRIALS)
    return trials


@refusals_name_cut_files
def cut_to_score(
    recordings: Sequence[Recording],
    request: Request,
    *,
    rate: float | None = None,
    timing: Timing = Timing.FORWARD_BACKWARD,
    reference: FixedReference | None = None,
) -> Trials:
    """Trials for a model that is already fitted: any number of them, at the model's `rate`.

    Without classes, each recording is cut into consecutive trials of the class "unlabelled".
    With a saved model's `reference`, a class may lose all its trials.
    """
    ledger = _candidates(recordings, request, request.classes, rate or _lowest_rate(recordings))
    plan = _plan(recordings, request, ledger, timing, 1, reference)
    trials = _cut(recordings, request.settings, ledger, plan, screen=True, cache=None)
    ledger.require(0 if reference else 1)
    return trials


def _require_rate_and_unit(cleaning: Cleaning, recordings: Sequence[Recording]) -> None:
    for recording in recordings:
        if recording.rate <= SNAPSHOT_RATE and cleaning.tmax is None:
            refusal = f"{recording.name} is sampled at {recording.rate:g} Hz, which shows no EEG."
            remedy = " ".join(recording.notes) or "Export it at its full rate."
            raise InputError(f"{refusal} {remedy}")
    # An AUC does not depend on the unit. A limit in µV does, and so does pooling unlike files.
    inferred = {each.inferred_unit: each.name for each in recordings if each.inferred_unit}
    if inferred and cleaning.reject not in (None, "auto"):
        raise MissingSetting(
            f"--reject is in µV, but the unit of {listed(inferred.values())} is not known. "
            "Give --unit (uV, mV or V).",
            ("unit",),
        )
    if len(inferred) > 1:
        sizes = listed(f"{unit} in {name}" for unit, name in inferred.items())
        raise MissingSetting(
            f"The values look like {sizes}, and a wrong guess would set those files' trials apart. "
            "Give --unit if they share one, or else save them with their units.",
            ("unit",),
        )


def _lowest_rate(recordings: Sequence[Recording]) -> float:
    if not recordings:
        raise InputError("There is no recording to cut trials from. Open one or more.")
    return min(recording.rate for recording in recordings)


def _candidates(
    recordings: Sequence[Recording], request: Request, specs: Sequence[str], rate: float
) -> Ledger:
    settings = request.settings
    if not by_file(settings.class_from):
        recordings = with_rules(recordings, specs)
    classes, labels = resolve_classes(recordings, specs, settings.class_from)
    if not classes:
        places = place_in_files(recordings, [0] * len(recordings), settings, rate)
    elif by_file(settings.class_from):
        of_files = [labels.get(name) for name in file_classes(recordings)]
        places = place_in_files(recordings, of_files, settings, rate)
    else:
        places = place_at_events(recordings, labels, settings, rate)
    ledger = Ledger(recordings, classes or (UNLABELLED,), places)
    drop_misplaced(ledger, recordings, request)
    return ledger


def _plan(
    recordings: Sequence[Recording],
    request: Request,
    ledger: Ledger,
    timing: Timing,
    fewest: int,
    reference: FixedReference | None = None,
) -> CleaningPlan:
    window, rates = ledger.places.window, [recording.rate for recording in recordings]
    slowest = ledger.files[int(np.argmin(rates))]
    resampled = any(rate != window.rate for rate in rates)
    response = choose_filter(
        request.settings, min(*rates, window.rate), slowest, timing, resampled=resampled
    )
    if timing is not Timing.ZERO_PHASE:  # models that were trained with it had no such rule
        require_early_baseline(window)
    ledger.require(fewest)
    spans = [
        ledger.places.sample[ledger.kept_in(file), None] + np.array(window.extent(rate))
        for file, rate in enumerate(rates)
    ]
    return plan_cleaning(recordings, request, response, spans, reference=reference)


@work.one_blas_thread()  # its threads, once woken, would spin on a core through the next steps
def _cut(
    recordings: Sequence[Recording],
    cleaning: Settings,
    ledger: Ledger,
    plan: CleaningPlan,
    screen: bool,
    cache: SignalCache | None,
) -> Trials:
    places, window = ledger.places, ledger.places.window
    left_out = {name: plan.unusable[name] for name in plan.wanted if name in plan.unusable}
    targets = [name for name in plan.wanted if name not in left_out]
    if not targets:
        raise InputError(
            f"No channel is left to classify in {plan.pooled.files}: "
            f"{'; '.join(left_out_phrases(left_out))}. Choose other channels or files."
        )
    candidates = np.flatnonzero(ledger.kept)
    data, sketches = gather(recordings, plan, targets, ledger, cache)
    channels = tuple(plan.pooled.channels[name] for name in targets)
    if screen:
        drop_by_signal(ledger, candidates, data, channels, cleaning.reject)
    if screen and sketches.size:
        drop_by_sketch(ledger, candidates, sketches)

    kept, reference = ledger.kept, plan.mixing(0, targets, only="reference")
    resampled = any(recording.rate != window.rate for recording in recordings)
    notes = [
        *merged_notes({file: r.notes for file, r in zip(ledger.files, recordings, strict=True)}),
        *([f"All recordings are resampled to {window.rate:g} Hz."] if resampled else []),
        *(f"Left out {phrase}." for phrase in left_out_phrases(left_out)),
        *plan.notes,
        *([APART] if by_file(cleaning.class_from) and cleaning.eyes != "keep" else []),
        *places.notes,
        *ledger.notes(),
    ]
    trials = Trials(
        data=_compacted(data, kept[candidates]),
        channels=channels,
        left_out=left_out,
        rate=window.rate,
        tmin=window.start / window.rate,
        band=(plan.filter.low, plan.filter.high),
        classes=ledger.classes,
        files=ledger.files,
        label=places.label[kept],
        file=places.file[kept],
        onset=ledger.onset[kept],
        event=_in_order_of_appearance(places.event[kept]),
        dropped=ledger.dropped(),
        simulated=any(recording.simulated for recording in recordings),
        filter=replace(plan.filter, epoched=all(recording.epoched for recording in recordings)),
        reference=tuple(reference.sources),
        reference_weights=reference.weights,
        signal_steps=plan.method,
        trial_steps=_trial_steps(cleaning),
        run_starts=tuple(tuple(at / r.rate for at in r.run_starts) for r in recordings),
    )
    faults = find_faults(recordings, cleaning, plan, trials) if screen else ()
    said = {fault.sentence for fault in faults}
    notes = [*(fault.note for fault in faults), *(note for note in notes if note not in said)]
    return replace(trials, faults=faults, notes=tuple(notes))


def _trial_steps(cleaning: Cleaning) -> tuple[str, ...]:
    sentences = []
    if cleaning.baseline:
        start, end = cleaning.baseline
        sentences.append(f"Each trial's mean from {start:g} to {end:g} s was subtracted.")
    if cleaning.reject == "auto":
        sentences.append(
            "Trials were rejected, without regard to their class, if the logarithm of their "
            f"largest peak-to-peak amplitude lay over {OUTLIER_SDS} robust standard deviations "
            f"above the median, and the amplitude was over {LEAST_EXCESS} times the median."
        )
    elif cleaning.reject:
        sentences.append(f"Trials over {cleaning.reject:g} µV peak to peak were rejected.")
    return tuple(sentences)


def _compacted(data: NDArray[np.float32], kept: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The kept trials, moved up within the same memory, because a copy would double it."""
    if kept.all():
        return data
    shape = len(data), int(kept.sum()), data.shape[2]
    compact = data.reshape(-1)[: np.prod(shape)].reshape(shape)
    for channel in range(len(data)):
        work.checkpoint()
        compact[channel] = data[channel, kept]
    return compact


def _in_order_of_appearance(numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
