"""Bad channels are found before the eyes are removed, and interpolated afterwards."""

from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.guard import quiet
from eegclass.recordings.positions import Position
from eegclass.trials.bad_channels import check_channels
from eegclass.trials.channels import PooledChannels, left_out_phrases
from eegclass.trials.steps import Step, StepInput
from eegclass.words import listed

FEWEST_SOURCES = 6  # good channels with positions; a spline through fewer is mostly a guess


def find(given: StepInput) -> Step | None:
    if not given.request.settings.repair:
        return None
    bad = check_channels(given.recording).bad
    found = zip(given.good, given.indices(given.good), strict=True)
    return Step(
        None,
        "Each recording was searched for flat, railed, noisy and uncorrelated channels.",
        lost={name: bad[index] for name, index in found if index in bad},
    )


def interpolable(pooled: PooledChannels, unusable: Collection[str]) -> tuple[list[str], list[str]]:
    """The unusable channels that can be interpolated, and the good ones to do it from."""
    placed = [n for n in pooled.eeg() if pooled.channels[n].position and pooled.shared(n)]
    sources = [name for name in placed if name not in unusable]
    targets = [name for name in placed if name in unusable]
    return targets if len(sources) >= FEWEST_SOURCES else [], sources


def interpolate(given: StepInput) -> Step | None:
    """A channel that is bad in one file is interpolated in all, lest it tell the files apart."""
    pooled = given.pooled
    if not given.request.settings.repair or not given.unusable.keys() & pooled.eeg():
        return None
    targets, sources = interpolable(pooled, given.unusable)
    if not targets:
        reason = f"That needs their positions, and those of {FEWEST_SOURCES} good channels."
        return Step(None, "None was interpolated.", (f"No channel is interpolated. {reason}",))
    positions = tuple(pooled.channels[name].position for name in targets + sources)
    matrix = given.subtracting(targets, sources, -_spline_weights(positions, len(targets)))
    matrix[:, pooled.rows(targets)] = 0
    reasons: Mapping[str, str] = {name: given.unusable[name] for name in targets}
    return Step(
        matrix,
        "Bad channels were interpolated by spherical splines (Perrin et al., 1989): "
        f"{listed(targets, 30)}.",
        (f"Interpolated {listed(left_out_phrases(reasons))}.",),
        restored=targets,
    )


@lru_cache(maxsize=8)
def _spline_weights(positions: tuple[Position, ...], bad: int) -> NDArray[np.float64]:
    """(bad, good), for electrodes of which the first are `bad`: what MNE makes of unit impulses."""
    import mne

    with quiet():
        info = mne.create_info(len(positions), 1.0, "eeg")
        places = dict(zip(info.ch_names, positions, strict=True))
        info.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
        info["bads"] = info.ch_names[:bad]
        impulses = mne.EvokedArray(np.eye(len(positions)), info)
        return impulses.interpolate_bads(origin=(0, 0, 0)).data[:bad, bad:]
