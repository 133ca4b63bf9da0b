"""What each EEG channel is measured against: it loses a weighted mean of good channels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.settings.fields import REFERENCE_METHODS
from eegclass.trials.channels import FLAT, PooledChannels, left_out_phrases
from eegclass.trials.steps import Step, StepInput
from eegclass.words import listed

NEIGHBOURS = 4
TIE = 1.01  # a channel this little further than the last neighbour is one too


class FixedReference(NamedTuple):
    """A reference as a saved model has it: "average" would mean other channels in a new file."""

    channels: Sequence[str]
    sources: Sequence[str]
    weights: NDArray[np.floating]  # (channels, sources)

    def fit(self, given: StepInput) -> Step:
        channels, sources = given.pooled.find(self.channels), given.pooled.find(self.sources)
        if lost := {n: given.unusable[n] for n in channels + sources if n in given.unusable}:
            purpose = "" if lost.keys() & channels else " for its reference"
            raise InputError(
                f"The model needs {listed(left_out_phrases(lost))} of {given.pooled.files}"
                f"{purpose}. Train one with those as --bad-channels."
            )
        matrix = given.subtracting(channels, sources, self.weights)
        return Step(matrix, "The signal was given the model's reference.")


def named_sources(pooled: PooledChannels, typed: tuple[str, ...]) -> list[str]:
    """The channels that the reference names, if it is not a method."""
    return [] if typed in REFERENCE_METHODS else pooled.find(typed)


def fit(given: StepInput) -> Step:
    typed = given.request.settings.reference
    # A bad channel is referenced too, for the traces. A flat one should look flat there.
    live = [name for name in given.wanted if given.unusable.get(name) != FLAT]
    targets = [name for name in live if given.pooled.channels[name].kind == "eeg"]
    if not typed or not set(targets) & set(given.good):
        return Step(None, "The signal kept the recording's reference.")
    if typed == ("laplacian",):
        return _laplacian(given, targets)
    if typed == ("average",):
        if len(given.good) < 2:
            raise InputError(
                f"An average reference needs two good EEG channels, and there are fewer in "
                f"{given.pooled.files}. Choose another --reference."
            )
        matrix = given.subtracting(targets, given.good, np.array(1 / len(given.good)))
        return Step(matrix, _method("the average of the good EEG channels"))
    return _named(given, targets, given.pooled.find(typed))


def _method(reference: str) -> str:
    return f"The signal was re-referenced to {reference}."


def _named(given: StepInput, targets: list[str], named: list[str]) -> Step:
    sources = [name for name in named if name not in given.unusable]
    unusable = listed(left_out_phrases({n: given.unusable[n] for n in named if n not in sources}))
    if not sources:
        raise InputError(f"The reference cannot be {unusable}. Choose another --reference.")
    alone = len(sources) == 1
    return Step(
        given.subtracting(targets, sources, np.array(1 / len(sources))),
        _method(sources[0] if alone else f"the mean of {listed(sources)}"),
        notes=(f"The reference leaves out {unusable}.",) if unusable else (),
        lost={sources[0]: FLAT} if alone and sources[0] in targets else {},
    )


def _laplacian(given: StepInput, targets: list[str]) -> Step:
    """Hjorth's Laplacian: the nearest good channels, weighted by 1 / distance."""
    places = {name: c.position for name, c in given.pooled.channels.items() if c.position}
    sources = [name for name in given.good if name in places]
    if len(sources) < 3:
        raise InputError(
            "A Laplacian needs the positions of three or more good EEG channels in "
            f"{given.pooled.files}. Give them with --positions, or choose another --reference."
        )
    placed = [name for name in targets if name in places]
    positions = np.array([places[name] for name in sources])
    weights = np.zeros((len(placed), len(sources)))
    for row, name in enumerate(placed):
        distances = np.maximum(np.linalg.norm(positions - places[name], axis=1), 1e-6)
        distances[[other == name for other in sources]] = np.inf
        furthest = np.sort(distances)[min(NEIGHBOURS, len(sources) - 1) - 1]
        nearness = (distances <= TIE * furthest) / distances
        weights[row] = nearness / nearness.sum()
    return Step(
        given.subtracting(placed, sources, weights),
        _method("the distance-weighted mean of each channel's neighbours"),
        lost={name: "no position" for name in targets if name not in places},
    )
