"""Do the p-values and intervals mean what they say? Simulated recordings, through the pipeline.

    python benchmarks/calibration.py [--recordings 300] [--permutations 19] [--only NAME ...]

Prints the tables of docs/statistics.md. A permutation test has the same level with 19
permutations as with 200, so the recordings without an effect use that few.
"""

import argparse
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from eegclass import work
from eegclass.analysis import Cell, Comparison, Pipeline, compare_channels
from eegclass.analysis.pairs import compare_pairs
from eegclass.analysis.statistics import add_statistics
from eegclass.recordings import Channel, Events, Recording
from eegclass.recordings.source import in_memory
from eegclass.settings.file import make_request

RATE = 50
CHANNELS = "C3", "C4", "Cz", "Fz", "Pz", "Oz", "P3", "P4"  # an effect is equal in the first two
Random = np.random.Generator


@dataclass(frozen=True)
class Design:
    labels: Callable[[Random], list[np.ndarray]]  # of each file
    spacing: float = 1.2  # seconds between trials, which last 0.8
    drift: str = ""  # of each channel's gain
    effect: float = 0
    test_files: int = 0
    settings: dict[str, Any] = field(default_factory=dict)


def shuffled(*files: tuple[int, ...]) -> Callable[[Random], list[np.ndarray]]:
    """Files with these numbers of trials in each class, in random order."""
    return lambda random: [random.permutation(np.repeat(range(len(n)), n)) for n in files]


def alternating(blocks: int, shortest: int, longest: int) -> Callable[[Random], list[np.ndarray]]:
    return lambda random: [
        np.repeat(np.arange(blocks) % 2, random.integers(shortest, longest + 1, blocks))
    ]


INTERLEAVED = Design(shuffled((23, 22)))
FILES = Design(shuffled((16, 5), (10, 10), (5, 16)))
BLOCKS = Design(alternating(16, 3, 7), drift="walk")
NULLS = {
    "interleaved": INTERLEAVED,
    "unbalanced": Design(shuffled((60, 12))),
    "blocks, slow drift": BLOCKS,
    "overlapping trials": Design(shuffled((30, 30)), spacing=0.25),
    "three unequal files": FILES,
    "blocks, steady trend": replace(BLOCKS, drift="trend"),
    "interleaved, slow drift": replace(INTERLEAVED, drift="walk"),
    "test file": Design(shuffled((20, 10), (12, 18)), test_files=1),
    "leave one file out": replace(FILES, settings={"scheme": "by-file"}),
    "two folds": replace(INTERLEAVED, settings={"folds": 2}),
    "shuffled, 3 repeats": replace(INTERLEAVED, settings={"scheme": "shuffled", "repeats": 3}),
    "three classes": Design(shuffled((12, 12, 12)), settings={"folds": 5}),
}
EFFECTS = {
    "weak effect": replace(INTERLEAVED, effect=0.7),
    "strong effect": replace(INTERLEAVED, effect=1.3),
    "effect in blocks": replace(BLOCKS, effect=1.3),
    "effect in a test file": replace(NULLS["test file"], effect=1.3),
}


def record(design: Design, label: np.ndarray, file: int, random: Random) -> Recording:
    """Correlated 1/f noise. Files differ in offset and gain. An effect is a wave at 0.35 s."""
    onsets = np.rint((4 + design.spacing * np.arange(len(label))) * RATE).astype(int)
    samples = onsets[-1] + 5 * RATE
    white = random.standard_normal((len(CHANNELS) + 1, samples))
    noise = np.fft.irfft(
        np.fft.rfft(white) / np.sqrt(np.fft.rfftfreq(samples, 1 / RATE) + 1), samples
    )
    signal = noise[1:] + 0.7 * noise[0]
    signal /= signal.std()
    if design.drift:
        steps = random.standard_normal(signal.shape)
        drift = np.cumsum(steps if design.drift == "walk" else np.ones_like(steps), 1)
        signal *= np.exp(0.4 * (drift - drift.mean(1, keepdims=True)) / drift.std(1, keepdims=True))
    wave = design.effect * np.exp(-0.5 * ((np.arange(RATE) / RATE - 0.35) / 0.06) ** 2)
    for onset in onsets[label == 1]:
        signal[:2, onset : onset + RATE] += wave
    signal = 10 * 1.6**file * signal + 100 * file
    events = Events(onsets, np.zeros(len(label)), tuple("ABC"[each] for each in label))
    channels = tuple(map(Channel, CHANNELS))
    read = in_memory(signal.astype(np.float32))
    return Recording(Path(f"run{file}"), RATE, samples, channels, events, read)


def analyse(design: Design, random: Random, permutations: int) -> Comparison:
    labels = design.labels(random)
    files = [record(design, label, file, random) for file, label in enumerate(labels)]
    request = make_request(
        classes=list("ABC"[: labels[0].max() + 1]),
        permutations=permutations,
        seed=int(random.integers(2**31)),
        **design.settings,
    )
    trained = len(files) - design.test_files
    pipeline = Pipeline(request, in_memory=files[:trained], test_in_memory=files[trained:])
    table = deque(compare_channels(pipeline), 1).pop()
    return deque(add_statistics(pipeline, table), 1).pop()


def measure(name: str, design: Design, recordings: int, permutations: int) -> dict[str, str]:
    """The true AUC is 0.5 without an effect, and otherwise the cell's mean over all recordings."""
    aucs, ends, claims = [], [], []
    for number in range(recordings):
        random = np.random.default_rng([zlib.crc32(name.encode()), number])
        table = analyse(design, random, permutations)
        equal = [table.cells[Cell(channel, "both")] for channel in CHANNELS[:2]]
        cells = [r.cell for r in (equal if design.effect else table.results)]
        evidence = [table.evidence[cell] for cell in cells]
        aucs.append([table.cells[cell].auc for cell in cells])
        ends.append([(each.ci_low, each.ci_high) for each in evidence])
        claims.append(
            [
                any(each.significant for each in evidence),
                np.mean([each.p is not None and each.p <= 0.05 for each in evidence]),
                compare_pairs(equal)[0].significant,
                any(text.startswith("Combining channels helps") for text in table.findings),
            ]
        )
    truth = np.mean(aucs) if design.effect else 0.5
    low, high = np.moveaxis(ends, -1, 0)
    found, each, paired, helps = np.mean(claims, 0)
    error = np.mean(aucs, 1).std(ddof=1) / np.sqrt(recordings)
    return {
        "design": name,
        "mean AUC": f"{np.mean(aucs):.3f} ± {error:.3f}",
        "effect found" if design.effect else "any cell significant": f"{found:.1%}",
        "uncorrected p ≤ 0.05": f"{each:.1%}",
        "paired test": f"{paired:.1%}",
        **({} if design.effect else {'"combining helps"': f"{helps:.1%}"}),
        "interval covers": f"{np.mean((low <= truth) & (truth <= high)):.1%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=300, help="for each design")
    parser.add_argument("--permutations", type=int, default=19)
    parser.add_argument("--only", nargs="+", choices=[*NULLS, *EFFECTS], metavar="NAME")
    options = parser.parse_args()
    for designs in NULLS, EFFECTS:
        names = [name for name in designs if name in (options.only or designs)]
        for name in names:
            with work.limited_to(1), work.one_blas_thread():
                row = measure(name, designs[name], options.recordings, options.permutations)
            if name == names[0]:
                print("\n|", " | ".join(row), "|\n|" + " --- |" * len(row))
            print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
