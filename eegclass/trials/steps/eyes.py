"""The eyes' own signals, and their removal by regression."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.positions import standard_position
from eegclass.recordings.recording import Channel, Recording
from eegclass.trials.excerpts import fitting_signal, once_per_recording
from eegclass.trials.steps import Step, StepInput
from eegclass.words import listed

# The derivations are our own heuristic. A blink is far larger on the forehead than in the row of
# electrodes behind it, whereas a frontal source in the brain reaches both about alike.
# Likewise, a sideways glance is largest at the temples, and a source in the brain further in.
FOREHEAD = "Fp1", "Fpz", "Fp2"
FRONTAL_ROW = "F7", "F3", "Fz", "F4", "F8"
TEMPLES = ("F7", "F8"), ("AF7", "AF8"), ("F9", "F10")
INNER_PAIR = "F3", "F4"
INNER_SHARE = 0.5  # of that pair's difference is taken from the temples'
AT_SITE = 0.02  # metres; an electrode this close stands for a site
ON_FOREHEAD = 0.035  # metres; AF3 and AF4 will do where a cap has no Fp1 and Fp2
FEWEST_FURTHER_BACK = 3  # electrodes; a headband has fewer
NEGLIGIBLE = 1e-4  # an eye signal this much weaker than another is flat, or repeats the others


class EyeSignal(NamedTuple):
    name: str
    weights: Mapping[str, float]  # by channel


def eye_derivations(channels: Sequence[Channel]) -> list[EyeSignal] | str:
    """The EOG channels, or else derivations of the nearest electrodes, or why there are none.

    Bad channels are not used. The reason is a clause that can follow "because".
    """
    usable = [channel for channel in channels if not channel.bad]
    if eog := [channel.name for channel in usable if channel.kind == "eog"]:
        return [EyeSignal(name, {name: 1.0}) for name in eog]
    placed = [channel for channel in usable if channel.kind == "eeg" and channel.position]
    if not placed:
        return "there is no EOG channel, and the electrodes' positions are not known"
    forehead = _at(placed, FOREHEAD, AT_SITE) or _at(placed, FOREHEAD, ON_FOREHEAD)
    pairs = [both for sites in TEMPLES if len(both := _at(placed, sites, AT_SITE)) == 2]
    if not forehead and not pairs:
        return "there is no EOG channel, and no electrode near the eyes"
    further_back = [channel.name for channel in placed if not by_the_eyes(channel)]
    if len(further_back) < FEWEST_FURTHER_BACK:
        return "with so few electrodes, as on a headband, the eyes cannot be told from the brain"
    signals = []
    if pairs:
        left, right = zip(*pairs, strict=True)
        weights = _difference(left, right)
        if len(inner := _at(placed, INNER_PAIR, AT_SITE)) == 2:
            weights = {inner[0]: -INNER_SHARE, inner[1]: INNER_SHARE} | weights
        signals.append(EyeSignal("horizontal", weights))
    if forehead:
        row = _at(placed, FRONTAL_ROW, AT_SITE) or further_back
        behind = [name for name in row if name not in forehead]
        signals.append(EyeSignal("vertical", _difference(forehead, behind)))
    return signals


def by_the_eyes(channel: Channel) -> bool:
    sites = *FOREHEAD, "Nz", *(site for pair in TEMPLES for site in pair)
    return channel.kind == "eog" or bool(_at([channel], sites, ON_FOREHEAD))


def _at(channels: Sequence[Channel], sites: Sequence[str], reach: float) -> list[str]:
    """The nearest channel to each site, if it is within reach."""
    found = []
    for site in filter(None, map(standard_position, sites)):
        distances = {each.name: dist(each.position, site) for each in channels if each.position}
        if distances and min(distances.values()) < reach:
            found.append(min(distances, key=distances.__getitem__))
    return list(dict.fromkeys(found))


def _difference(plus: Sequence[str], minus: Sequence[str]) -> dict[str, float]:
    """The mean of some channels less that of others, which no reference changes."""
    weights = {channel: 1 / len(set(plus)) for channel in plus}
    return weights | {channel: -1 / len(set(minus)) for channel in minus}


def usable_eye_signals(given: StepInput) -> list[EyeSignal] | str:
    channels = given.pooled.channels.values()
    return eye_derivations([replace(c, bad=c.name in given.unusable) for c in channels])


def weights_of(signals: Sequence[EyeSignal], names: Sequence[str]) -> NDArray[np.float64]:
    """(signals, names)."""
    return np.array([[signal.weights.get(name, 0.0) for name in names] for signal in signals])


def uncorrected(reason: str) -> Step:
    sentence = f"Eye movements were not corrected, because {reason}."
    return Step(None, sentence, (sentence,))


def regress(given: StepInput) -> Step | None:
    """Each EEG channel loses its least-squares fit by the eye signals."""
    if given.request.settings.eyes != "regress":
        return None
    signals = usable_eye_signals(given)
    if isinstance(signals, str):
        return uncorrected(signals)
    sources = list(dict.fromkeys(name for signal in signals for name in signal.weights))
    names = list(dict.fromkeys([*given.good, *sources]))
    products = products_of(given.recording, given.indices(names))
    if not products.any():
        return uncorrected("too little of the signal is free of gaps and BAD spans")
    slopes = slopes_on(weights_of(signals, names), products)
    losses = slopes[: len(given.good)] @ weights_of(signals, sources)
    return Step(
        given.subtracting(given.good, sources, losses),
        f"Eye movements were removed by regression (Gratton et al., 1983) on "
        f"{_described(signals)}, fitted to each recording without labels.",
    )


def _described(signals: Sequence[EyeSignal]) -> str:
    phrases = []
    for name, weights in signals:
        ordered = sorted(weights, key=lambda channel: -weights[channel])
        terms = " + ".join(f"{weights[channel]:.2g} {channel}" for channel in ordered)
        derivation = f"a {name} derivation ({terms.replace('+ -', '− ')})"
        phrases.append(derivation if len(weights) > 1 else name)
    return listed(phrases)


def slopes_on(eyes: NDArray[np.float64], products: NDArray[np.float64]) -> NDArray[np.floating]:
    """(channels, signals): B = S Eᵀ (E S Eᵀ)⁻¹, for weights E and the channels' products S."""
    return np.linalg.lstsq(eyes @ products @ eyes.T, eyes @ products, rcond=NEGLIGIBLE**2)[0].T


@once_per_recording
def products_of(recording: Recording, channels: tuple[int, ...]) -> NDArray[np.float64]:
    """The sums of products of each two channels."""
    signal = fitting_signal(recording, channels)
    return signal @ signal.T
