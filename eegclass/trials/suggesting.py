"""Which two kinds of event are likeliest to be the conditions."""

import re
from collections.abc import Mapping
from itertools import pairwise

from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import natural

BOOKKEEPING = re.compile(
    r"(?<![a-z])(start(ed|s)?|begins?|end(ed|s)?|stop(ped)?|boundary|sync|impedance|comment"
    r"|response|rt|fixation|pause)(?![a-z])|^bad[_ ]",
    re.IGNORECASE,
)


def suggest_classes(choices: Mapping[str, int]) -> tuple[str, str] | None:
    """The likeliest pair of conditions, or None if there are not two choices.

    Conditions come often enough to classify, have names alike and counts alike. A marker of every
    trial's start, or of the rest before it, is as frequent as several conditions together.
    """
    names = sorted(choices, key=natural)
    if len(names) <= 2:
        return (next(iter(choices)), list(choices)[1]) if len(names) == 2 else None

    def keep(better: list[str]) -> list[str]:
        return better if len(better) >= 2 else names

    names = keep([name for name in names if choices[name] >= FEWEST_TRIALS])
    names = keep([name for name in names if not BOOKKEEPING.search(name)])
    names = keep([name for name in names if not _marks_every_trial(name, names, choices)])

    def likeness(pair: tuple[str, str]) -> tuple[float, ...]:
        fewer, more = sorted(choices[name] for name in pair)
        stem = sum(a == b for a, b in zip(*pair, strict=False)) / max(map(len, pair))
        return fewer / more > 0.7, stem >= 0.5, fewer

    return max(pairwise(names), key=likeness)


def _marks_every_trial(name: str, names: list[str], counts: Mapping[str, int]) -> bool:
    rarer = [counts[other] for other in names if counts[other] < 0.9 * counts[name]]
    return len(rarer) >= 2 and abs(sum(rarer) - counts[name]) <= max(1, 0.03 * counts[name])
