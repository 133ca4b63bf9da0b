"""Simulated EEG with a known effect, for the demo, tests and benchmarks."""

import tempfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from eegclass.errors import InputError
from eegclass.files import write_files
from eegclass.recordings.formats.mne_objects import SIMULATED
from eegclass.recordings.guard import quiet
from eegclass.recordings.opening import from_mne
from eegclass.recordings.positions import HEAD_RADIUS, standard_position
from eegclass.recordings.recording import Recording

Effect = Literal["evoked", "power", "none"]
Signal = NDArray[np.float32]

# The first 32 make a usual cap, and so do all 64.
_CAP = """Fp1 Fp2 AF3 AF4 F7 F3 Fz F4 F8 FC5 FC1 FC2 FC6 T7 C3 Cz C4 T8 CP5 CP1 CP2 CP6 P7 P3 Pz P4
P8 PO3 PO4 O1 Oz O2 Fpz AF7 AFz AF8 F5 F1 F2 F6 FT7 FC3 FCz FC4 FT8 C5 C1 C2 C6 TP7 CP3 CPz CP4 TP8
P9 P5 P1 P2 P6 P10 PO7 POz PO8 Iz""".split()  # noqa: SIM905
_CLASSES = {"evoked": ("standard", "target"), "power": ("left", "right"), "none": ("A", "B")}
_TRIAL_SECONDS = {"evoked": 0.8, "power": 2.0, "none": 0.8}
_TRUTH = {
    "evoked": "a target evokes a positive wave at 350 ms, largest at Pz",
    "power": "the 11 Hz rhythm weakens at C3 for right and at C4 for left",
    "none": "the two kinds of event do not differ",
}
_DEMO: dict[str, Effect] = {
    "simulated evoked response_raw.fif": "evoked",
    "simulated power change_raw.fif": "power",
    "simulated no effect_raw.fif": "none",
}


def demo_recordings(folder: Path) -> list[Path]:
    """The three demo files in `folder`. Those that are not there yet are written."""
    for seed, (name, effect) in enumerate(_DEMO.items()):
        if not (folder / name).exists():
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, quiet():
                draft = Path(scratch, name)
                simulate_raw(effect, seed=seed).save(draft)
                write_files({folder / name: draft.read_bytes()})
    return [folder / name for name in _DEMO]


def simulate(effect: Effect = "evoked", **options: Any) -> Recording:
    """`simulate_raw` as a recording."""
    return from_mne(simulate_raw(effect, **options))


def simulate_raw(
    effect: Effect = "evoked",
    *,
    trials: int = 120,
    channels: int = 32,
    rate: float = 128,
    strength: float = 1,
    seed: int = 0,
) -> Any:
    """An MNE Raw with two kinds of event in random order. `strength` scales the effect."""
    import mne

    if not 1 <= channels <= len(_CAP):
        raise InputError(f"A simulated recording has 1 to {len(_CAP)} channels, not {channels}.")
    random = np.random.default_rng(seed)
    names, seconds = _CAP[:channels], _TRIAL_SECONDS[effect]
    onsets = np.rint((2 + np.cumsum(seconds + random.uniform(0.4, 0.7, trials))) * rate).astype(int)
    second = random.permutation(trials) % 2 == 1
    scalp = _Scalp(names, rate, int(onsets[-1] + (seconds + 3) * rate), random)
    scalp.add_background()
    if effect == "power":
        scalp.add_motor_rhythms(onsets, second, seconds, strength)
    else:
        late = strength if effect == "evoked" else 0
        scalp.add_responses(onsets, np.where(second, late, 0))
    with quiet():
        info = mne.create_info(names, rate, "eeg")
        info["description"] = f"{SIMULATED}, not recorded from a person: {_TRUTH[effect]}."
        raw = mne.io.RawArray(np.multiply(scalp.signal, 1e-6, dtype=float), info)
        classes = np.take(_CLASSES[effect], second.astype(int))
        return raw.set_annotations(mne.Annotations(onsets / rate, seconds, classes))


class _Scalp:
    """A (channels, samples) signal in µV, as a sum of sources that spread over the electrodes."""

    def __init__(
        self, names: list[str], rate: float, samples: int, random: np.random.Generator
    ) -> None:
        self.places = np.array([standard_position(name) for name in names]) / HEAD_RADIUS
        self.rate, self.samples, self.random = rate, samples, random
        self.padded = -(-samples // 4096) * 4096  # a length that the FFT is quick at
        self.hertz = np.fft.rfftfreq(self.padded, 1 / rate)
        self.signal = 1.5 * random.standard_normal((len(names), samples), np.float32)

    def add_background(self) -> None:
        """1/f noise from sources all over the head, occipital alpha, and blinks."""
        pink = 1 / np.sqrt(np.maximum(self.hertz, 0.5)) / (1 + (self.hertz / 30) ** 2) ** 0.25
        mixing = np.array([self._spread(site, 0.45) for site in _CAP[:32]]).T
        mixing *= 11 / np.linalg.norm(mixing, axis=1, keepdims=True)
        self.signal += mixing @ self._noise(pink, 32)
        self.signal += 3 * self._noise(pink, len(self.places))
        for site in ("PO3", "PO4"):
            self._add(site, 0.55, 8 * self._rhythm(10))
        blinks = self.random.integers(self.samples, size=int(self.samples / self.rate / 6))
        sizes = self.random.uniform(90, 160, len(blinks))
        self._add("Nz", 0.42, self._waves(blinks, sizes, 0.2, 0.06))

    def add_responses(self, onsets: NDArray[Any], late: NDArray[Any]) -> None:
        """Every event evokes an early visual wave; `late` scales a P300 for each."""
        sizes = self.random.normal(1, 0.25, (2, len(onsets)))
        jitter = np.rint(self.random.normal(0, 0.025 * self.rate, len(onsets))).astype(int)
        self._add("Oz", 0.5, self._waves(onsets, -7 * sizes[0], 0.16, 0.025))
        self._add("Pz", 0.55, self._waves(onsets + jitter, 18 * late * sizes[1], 0.35, 0.07))

    def add_motor_rhythms(
        self, onsets: NDArray[Any], right: NDArray[Any], seconds: float, strength: float
    ) -> None:
        """The rhythm over the hemisphere opposite the hand weakens during a trial."""
        for site, opposite in (("C3", right), ("C4", ~right)):
            depths = strength * self.random.normal(0.42, 0.12, opposite.sum())
            dips = self._waves(onsets[opposite], depths, seconds / 2, seconds / 2, squareness=8)
            self._add(site, 0.4, 9 * self._rhythm(11) * (1 - dips.clip(0, 1)))

    def _add(self, site: str, width: float, source: NDArray[Any]) -> None:
        self.signal += np.outer(self._spread(site, width), source.astype(np.float32))

    def _spread(self, site: str, width: float) -> Signal:
        centre = np.array(standard_position(site)) / HEAD_RADIUS
        distance = np.linalg.norm(self.places - centre, axis=1)
        return np.exp(-0.5 * (distance / width) ** 2).astype(np.float32)

    def _noise(self, amplitude: NDArray[Any], count: int) -> Signal:
        """(count, samples) of unit variance, with this amplitude spectrum."""
        parts = self.random.standard_normal((count, 2 * len(amplitude)), np.float32)
        spectrum = parts.view(np.complex64) * amplitude.astype(np.float32)
        noise = np.fft.irfft(spectrum, self.padded)[:, : self.samples]
        return (noise / noise.std(axis=1, keepdims=True)).astype(np.float32, copy=False)

    def _rhythm(self, hertz: float) -> Signal:
        return self._noise(np.exp(-0.5 * ((self.hertz - hertz) / 1.2) ** 2), 1)[0]

    def _waves(
        self,
        onsets: NDArray[Any],
        sizes: NDArray[Any],
        peak: float,
        width: float,
        squareness: int = 2,
    ) -> NDArray[np.float64]:
        """A bell of each size, `peak` seconds after each onset."""
        steps = np.arange(
            round((peak - 4 * width) * self.rate), round((peak + 4 * width) * self.rate)
        )
        bell = np.exp(-0.5 * ((steps / self.rate - peak) / width) ** squareness)
        where = (onsets[:, None] + steps).clip(0, self.samples - 1)
        return np.bincount(where.ravel(), np.outer(sizes, bell).ravel(), self.samples).astype(float)
