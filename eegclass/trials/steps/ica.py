"""Removing the eyes' independent components."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eegclass import work
from eegclass.errors import InputError
from eegclass.recordings.guard import quiet
from eegclass.recordings.recording import Ica, Recording
from eegclass.recordings.stored_ica import ica_from_mne
from eegclass.settings import Marks
from eegclass.trials.excerpts import fitting_signal, once_per_recording
from eegclass.trials.steps import Step, StepInput, eyes
from eegclass.words import counted, listed

MOST_COMPONENTS = 20  # the eyes are among the strongest sources, and more would only take longer
FEWEST_COMPONENTS = 4
SAMPLES_PER_WEIGHT = 20  # n components need this many × n² samples
RANK = 1e-4  # a direction this much weaker than the strongest is rounding, as after an average
# Our own heuristic: an eye component follows the eye signals, and its map peaks next to the eyes.
# So may a frontal source in the brain, but that is steadier than blinks and saccades are.
EYE_CORRELATION = 0.6
EYE_KURTOSIS = 0.75  # in excess of a normal distribution's
SURE_CORRELATION = 0.9  # eyes that never rest have little kurtosis


@dataclass(frozen=True, eq=False)
class Components:
    """One recording's ICA, and what becomes of each component. Users count them from 1."""

    ica: Ica
    channels: list[str]  # the ICA's, by their pooled names
    correlation: NDArray[np.float64]  # the multiple correlation of each with the eye signals
    proposed: frozenset[int]  # for removal: the file's own choice, or else the eyes' components
    removed: frozenset[int]  # after the user's choices
    digest: str  # tells this decomposition from one of other channels
    notes: tuple[str, ...]

    def toggled(self, marks: Marks, component: int) -> Marks:
        """The recording's marks, with this component kept if it is removed, and the reverse."""
        removed = self.removed ^ {component}
        return marks.but(
            keep_components=sorted(each + 1 for each in self.proposed - removed),
            remove_components=sorted(each + 1 for each in removed - self.proposed),
            decomposition="" if removed == self.proposed else self.digest,
        )


def fit(given: StepInput) -> Step | None:
    if given.request.settings.eyes != "ica":
        return None
    found = components(given)
    if isinstance(found, str):
        return eyes.uncorrected(found)
    ica, removed = found.ica, sorted(found.removed)
    eeg = [row for row, name in enumerate(found.channels) if name in given.pooled.eeg()]
    losses = ica.maps[np.ix_(eeg, removed)] @ ica.unmixing[removed]
    numbers = f" ({listed(str(each + 1) for each in removed)})" if removed else ""
    source = f"the ICA of {ica.origin}" if ica.origin else "ICA"
    note = (
        f"Removed {len(removed)} of {counted(len(ica.unmixing), 'component')}{numbers} by {source}."
    )
    return Step(
        given.subtracting([found.channels[row] for row in eeg], found.channels, losses),
        _method(found),
        (*found.notes, note),
        details=found,
    )


def _method(found: Components) -> str:
    source = "The ICA that came with the recording was used."
    if not found.ica.origin:
        source = (
            f"Each recording was decomposed without labels into at most {MOST_COMPONENTS} "
            "independent components, by Infomax in MNE-Python (Gramfort et al., 2013)."
        )
    rule = (
        f"Components were removed if they correlated with the eye signals at {EYE_CORRELATION} or "
        f"more, their map peaked next to the eyes and, below a correlation of {SURE_CORRELATION}, "
        f"their excess kurtosis reached {EYE_KURTOSIS}"
    )
    if found.ica.marked:
        rule = "The components that were marked in it were removed"
    revised = "; this choice was revised by hand" if found.removed != found.proposed else ""
    return f"{source} {rule}{revised}."


def components(given: StepInput) -> Components | str:
    """Or else a clause that says why there are none."""
    recording, signals = given.recording, eyes.usable_eye_signals(given)
    ica, notes = _stored(recording), []
    if ica and (absent := [name for name in ica.channels if not _is_there(given, name)]):
        notes.append(f"The ICA of {ica.origin} is not used, as it needs {listed(absent, 3)}.")
        ica = None
    if ica is None:
        if isinstance(signals, str):
            return signals
        ica = _fitted(recording, given.indices(given.good))
    if ica is None:
        return "there are too few channels or too little signal for an ICA"
    names = given.pooled.find(ica.channels)
    correlation = np.zeros(len(ica.unmixing))
    if not isinstance(signals, str):
        correlation = _correlation(given, ica, names, signals)
    elif not ica.marked:
        notes.append(f"No eye component is chosen automatically, because {signals}.")
    proposed = frozenset(ica.marked or _of_the_eyes(given, ica, names, correlation))
    digest = f"{zlib.crc32(repr((bool(ica.origin), ica.channels)).encode()):08x}"
    marks, removed = given.request.marks_of(recording.path), proposed
    if marks.decomposition in ("", digest):
        removed = _revised(proposed, marks, len(ica.unmixing))
    else:
        notes.append(
            "Your choice of components is not used, because it was made in an ICA of other "
            "channels. Choose them again."
        )
    return Components(ica, names, correlation, proposed, removed, digest, tuple(notes))


def _of_the_eyes(
    given: StepInput, ica: Ica, names: list[str], correlation: NDArray[np.float64]
) -> list[int]:
    found = []
    for component in np.flatnonzero(correlation >= EYE_CORRELATION).tolist():
        peak = given.pooled.channels[names[abs(ica.maps[:, component]).argmax()]]
        if peak.position and not eyes.by_the_eyes(peak):
            continue
        weights = given.indices(names), tuple(ica.unmixing[component])
        sure = correlation[component] >= SURE_CORRELATION
        if sure or _kurtosis(given.recording, *weights) >= EYE_KURTOSIS:
            found.append(component)
    return found


def _revised(proposed: frozenset[int], marks: Marks, count: int) -> frozenset[int]:
    if (highest := max(marks.keep_components + marks.remove_components, default=0)) > count:
        raise InputError(
            f"{marks.file.name} has {counted(count, 'component')}, so there is no "
            f"component {highest}. Choose among those."
        )
    removed = proposed | {number - 1 for number in marks.remove_components}
    return removed - {number - 1 for number in marks.keep_components}


@once_per_recording
def _kurtosis(recording: Recording, channels: tuple[int, ...], weights: tuple[float, ...]) -> float:
    squares = (np.array(weights) @ fitting_signal(recording, channels)) ** 2
    return float(np.mean(squares**2) / np.mean(squares) ** 2 - 3)


@once_per_recording
def _stored(recording: Recording) -> Ica | None:
    return recording.ica() if recording.ica else None


def _is_there(given: StepInput, name: str) -> bool:
    found = given.pooled.named(name)
    return len(found) == 1 and given.pooled.shared(found[0])


def _correlation(
    given: StepInput, ica: Ica, names: list[str], signals: list[eyes.EyeSignal]
) -> NDArray[np.float64]:
    every = list(dict.fromkeys([*names, *(name for each in signals for name in each.weights)]))
    products = eyes.products_of(given.recording, given.indices(every))
    unmixing = np.pad(ica.unmixing, ((0, 0), (0, len(every) - len(names))))
    fits = unmixing @ eyes.slopes_on(eyes.weights_of(signals, every), products)
    explained = np.sum(fits @ eyes.weights_of(signals, every) @ products * unmixing, axis=1)
    total = np.sum(unmixing @ products * unmixing, axis=1)
    return np.sqrt(np.clip(explained / np.where(total > 0, total, np.inf), 0, 1))


@once_per_recording
def _fitted(recording: Recording, channels: tuple[int, ...]) -> Ica | None:
    import mne

    work.progress("Fitting the ICA", 0)
    signal = fitting_signal(recording, channels)
    rank = np.linalg.matrix_rank(signal @ signal.T, rtol=RANK**2)
    count = int(min(MOST_COMPONENTS, rank, np.sqrt(signal.shape[1] / SAMPLES_PER_WEIGHT)))
    if count < FEWEST_COMPONENTS:
        return None
    with quiet():
        info = mne.create_info(len(channels), recording.rate, "eeg")
        fitted = mne.preprocessing.ICA(count, method="infomax", rng=0)
        fitted.fit(mne.io.RawArray(1e-6 * signal, info))
    names = tuple(recording.channels[index].name for index in channels)
    return ica_from_mne(fitted, "")._replace(channels=names)
