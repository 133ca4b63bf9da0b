"""How often a group without an effect has a significant cluster. It should be 5% at most.

    python benchmarks/group_clusters.py [--studies 200] [--participants 8]

Every study has new simulated participants, who answer each question as they would in a study.
"""

import argparse
from collections import Counter

import numpy as np
from scipy.stats import binomtest

from eegclass.comparison import Cache, Comparison, Pipeline
from eegclass.comparison.cache import FOR_QUESTIONS
from eegclass.questions import question
from eegclass.questions.answer import Focus
from eegclass.questions.arrays import Labelled, side_by_side
from eegclass.questions.group import Group
from eegclass.recordings.simulation import simulate
from eegclass.settings.file import make_request

NAMES = "time-course", "generalisation", "channel-time", "channel-band"


def maps_of(seed: int) -> dict[str, Labelled]:
    recording = simulate(trials=40, channels=4, strength=0, seed=seed)
    request = make_request(tmin=0, tmax=0.5, permutations=0)
    pipeline = Pipeline(request, Cache(FOR_QUESTIONS), [recording])
    focus = Focus.on(Comparison(request, pipeline.design, pipeline.rows), pipeline)
    return {name: question(name).last_answer(focus).arrays["auc"] for name in NAMES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--participants", type=int, default=8)
    arguments = parser.parse_args()
    found: Counter[str] = Counter()
    for number, seeds in enumerate(
        np.arange(arguments.studies * arguments.participants).reshape(arguments.studies, -1)
    ):
        people = {str(seed): maps_of(seed) for seed in seeds.tolist()}
        for name in NAMES:
            maps = side_by_side({subject: own[name] for subject, own in people.items()})[0]
            clusters = Group(name, tuple(people), {}, (), "", (), "", "", "", number).clusters(maps)
            found[name] += bool(clusters and clusters.significant.any())
    print("| question | studies with a cluster | 95% interval |\n| --- | --- | --- |")
    for name in NAMES:
        low, high = binomtest(found[name], arguments.studies).proportion_ci()
        print(f"| {name} | {found[name] / arguments.studies:.1%} | {low:.1%} to {high:.1%} |")


if __name__ == "__main__":
    main()
