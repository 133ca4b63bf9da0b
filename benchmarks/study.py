"""Studies: how often null studies are significant, and how time and memory grow with their size.

python benchmarks/study.py [null | scale | workers] [--studies N] [--designs NAME ...]
                           [--permutations N]
"""

import argparse
import os
import tempfile
from collections import deque
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from loky import ProcessPoolExecutor
from measuring import print_head, print_row, span, usage

from eegclass.recordings.simulation import simulate_raw
from eegclass.settings.file import make_request
from eegclass.settings.request import Assignment, StudyChoices
from eegclass.studies import Store, Workers, plan_study, run_study
from eegclass.studies.workers import Processes


def write(folder, number, effect, swap=False, **options):
    """A simulated person with an amplitude of their own at each channel."""
    raw = simulate_raw(effect, seed=number, **options)
    gains = np.exp(np.random.default_rng(number).normal(0, 0.2, (len(raw.ch_names), 1)))
    raw.apply_function(lambda signal: signal * gains, channel_wise=False, verbose="error")
    if swap:
        first, second = sorted(set(raw.annotations.description))
        raw.annotations.rename({first: second, second: first})
    path = folder / f"S{number:05}{'_swapped' * swap}_raw.fif"
    raw.save(path, verbose="error")
    return path


def study(files, workers, choices=None, **options):
    plan = plan_study(make_request(files=files, **options), choices or StudyChoices())
    return deque(run_study(plan, workers, Store(None)), 1).pop()


def null_studies(folder, count, designs):
    small = {"trials": 30, "channels": 4}
    # A permutation test has the same level with 19 permutations as with 200.
    quick = {"features": "spectrum", "folds": 5, "permutations": 19}

    def within(number):
        files = [write(folder, 1000 + 8 * number + n, "none", **small) for n in range(8)]
        done = study(files, Workers(1), classes=["A", "B"], **quick | {"permutations": 0})
        for file in files:
            file.unlink()
        return done

    # Everyone has a real effect, but a coin decides which class it favours.
    both = [[write(folder, n, "power", swap, **small) for swap in (0, 1)] for n in range(30)]

    def across(number):
        files = [both[n][random.integers(2)] for n in random.choice(30, 8, replace=False)]
        options = {"classes": ["left", "right"], "seed": number, **quick}
        return study(files, Workers(1), StudyChoices(design="across"), **options)

    def between(number):
        files = [both[n][0] for n in random.choice(30, 16, replace=False)]
        given = [Assignment(file=file, group="ab"[n % 2]) for n, file in enumerate(files)]
        choices = StudyChoices(design="between", assignments=given)
        return study(files, Workers(1), choices, seed=number, **quick)

    print("| design | studies | any cell, corrected | each cell, uncorrected | mean AUC |")
    print("| --- | --- | --- | --- | --- |")
    for make in (make for make in (within, between, across) if make.__name__ in designs):
        rows, random = [], np.random.default_rng(0)
        for done in map(make, range(count)):
            cells = {cell: each for cell, each in done.evidence.items() if each.p is not None}
            alone = np.mean([each.p <= 0.05 for each in cells.values()])
            found = any(each.significant for each in cells.values())
            rows.append((found, alone, np.mean([done.cells[cell].auc for cell in cells])))
        found, alone, auc = np.mean(rows, 0)
        print(f"| {make.__name__} | {count} | {found:.1%} | {alone:.1%} | {auc:.3f} |", flush=True)


def sizes(folder, runs, designs, permutations):
    files = [write(folder, n, "power", trials=40, channels=8) for n in range(max(runs)[0])]
    given = [Assignment(file=file, group="ab"[n % 2]) for n, file in enumerate(files)]
    options = {"classes": ["left", "right"], "permutations": permutations}
    print_head("design", "participants", "workers", "time", "CPU time", "peak memory")
    for design, (count, kind) in product(designs, runs):
        # A new process for each, as memory that one study has freed would count for the next.
        with ProcessPoolExecutor(1) as process:
            choices = StudyChoices(design=design, assignments=given)
            run, cpu = process.submit(measured, files[:count], kind, choices, options).result()
        memory = f"{run.memory / 1e6:.0f} MB"
        print_row(design, count, f"2 {kind}", span(run.seconds), span(cpu), memory)


def measured(files, kind, choices, options):
    workers = {"processes": Processes, "threads": Workers}[kind](2)
    run = usage(partial(study, files, workers, choices, **options), own=True)
    return run, sum(os.times()[:4])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["null", "scale", "workers"])
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--designs", nargs="+", default=["within", "between", "across"])
    parser.add_argument("--permutations", type=int, help="For scale and workers.")
    arguments = parser.parse_args()
    for part in [arguments.part] if arguments.part else ["null", "scale", "workers"]:
        with tempfile.TemporaryDirectory() as name:
            if part == "null":
                null_studies(Path(name), arguments.studies, arguments.designs)
            elif part == "scale":
                sizes(
                    Path(name),
                    [(10, "processes"), (100, "processes")],
                    arguments.designs,
                    arguments.permutations,
                )
            else:
                sizes(
                    Path(name),
                    [(20, "processes"), (20, "threads")],
                    ["within"],
                    arguments.permutations,
                )
