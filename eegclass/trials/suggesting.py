"""Which two kinds of event are likeliest to be the conditions."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from eegclass.recordings.events import field_values
from eegclass.recordings.recording import Recording
from eegclass.trials.rules import IS, Condition, Neighbour, Rule, class_texts, quoted
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import natural, tally

BOOKKEEPING = re.compile(
    r"(?<![a-z])(start(ed|s)?|begins?|end(ed|s)?|stop(ped)?|boundary|sync|impedance|comment"
    r"|response|rt|fixation|pause)(?![a-z])|^bad[_ ]",
    re.IGNORECASE,
)
# 32779 and 32780 are OpenViBE's codes for the start and the stop of a visual stimulation.
START = re.compile(r"32779|(?=.*(trial|stim)).*(start|begin|onset).*", re.IGNORECASE)
END = re.compile(r"32780|(?=.*(trial|stim)).*(end|stop|offset).*", re.IGNORECASE)
SHORTEST_MARKED_TRIAL = 1.0  # seconds; a briefer stimulus is over before its response
MOST_CONDITIONS = 8  # a field with more values holds measurements
BALANCED = 0.7  # the rarer condition's count, as a share of the other's
NAMED_ALIKE = 0.5  # of the letters of two conditions' names agree
ENOUGH_BLOCKS = 5  # of a class, for time not to stand in for it


def likely_classes(recordings: Sequence[Recording]) -> tuple[str, ...]:
    """The texts of the likeliest two classes, or none."""
    sequence = [name for recording in recordings for name in recording.events.name]
    choices = tally(sequence)
    frequent = [n for n in choices if choices[n] >= FEWEST_TRIALS and not BOOKKEEPING.search(n)]
    if len(frequent) == 1 and (rules := _by_a_field(recordings, frequent[0])):
        return tuple(class_texts(rules))
    pair = suggest_classes(choices, sequence) or ()
    if markers := _start_and_end(recordings, pair):
        start, end = map(quoted, markers)
        rules = [Rule(start, (), (Neighbour("after", quoted(n)),), end) for n in pair]
        return tuple(class_texts(rules))
    return pair


def _by_a_field(recordings: Sequence[Recording], event: str) -> list[Rule]:
    """One kind of stimulus, whose condition is in another field, as is usual in EEGLAB."""
    for field in dict.fromkeys(field for r in recordings for field in r.field_events):
        values = []
        for recording in (each for each in recordings if field in each.field_events):
            own = field_values(recording.events, recording.field_events[field])
            pairs = zip(recording.events.name, own, strict=True)
            values += [value for name, value in pairs if name == event and value]
        counts = tally(values)
        pair = suggest_classes(counts, values) if len(counts) <= MOST_CONDITIONS else None
        if pair and min(counts[value] for value in pair) >= FEWEST_TRIALS:
            return [Rule(quoted(event), (Condition(field, IS, quoted(value)),)) for value in pair]
    return []


def _start_and_end(recordings: Sequence[Recording], labels: Sequence[str]) -> tuple[str, ...]:
    """The markers of a trial's start and end, if the same two follow each of these labels."""
    found = set()
    for recording in recordings:
        names, seconds = recording.events.name, recording.events.sample / recording.rate
        for row in range(len(names) - 2):
            if names[row] in labels:
                if recording.epoched or seconds[row + 2] - seconds[row + 1] < SHORTEST_MARKED_TRIAL:
                    return ()
                found.add(names[row + 1 : row + 3])
    if len(found) != 1:
        return ()
    start, end = found.pop()
    return (start, end) if START.fullmatch(start) and END.fullmatch(end) else ()


def suggest_classes(
    choices: Mapping[str, int], sequence: Sequence[str] = ()
) -> tuple[str, str] | None:
    """The likeliest pair of conditions, or None if there are not two choices.

    Conditions come often enough to classify, have names alike and counts alike, and take turns in
    the `sequence` of events. A marker of every trial's start, or of the rest before it, is as
    frequent as several conditions together.
    """
    if len(choices) < 2:
        return None
    if len(choices) == 2:
        first, second = choices
        return first, second
    names = sorted(choices, key=natural)

    def keep(better: list[str]) -> list[str]:
        return better if len(better) >= 2 else names

    names = keep([name for name in names if choices[name] >= FEWEST_TRIALS])
    names = keep([name for name in names if not BOOKKEEPING.search(name)])
    kinds = Counter(choices[name] for name in names)
    markers = {count for count in kinds if _marks_every_trial(count, kinds)}
    names = keep([name for name in names if choices[name] not in markers])

    rows: dict[str, list[int]] = {}
    for row, name in enumerate(sequence):
        rows.setdefault(name, []).append(row)

    def likeness(pair: tuple[str, str]) -> tuple[float, ...]:
        fewer, more = sorted(choices[name] for name in pair)
        stem = sum(a == b for a, b in zip(*pair, strict=False)) / max(map(len, pair))
        balanced, named_alike = fewer / more > BALANCED, stem >= NAMED_ALIKE
        return balanced, named_alike, min(blocks(pair), ENOUGH_BLOCKS), fewer

    def blocks(pair: tuple[str, str]) -> int:
        turns = sorted((row, name) for name in pair for row in rows.get(name, ()))
        return len(list(groupby(name for _, name in turns))) // 2

    return max(pairwise(names), key=likeness)


def _marks_every_trial(count: int, kinds: Mapping[int, int]) -> bool:
    """`kinds` says how many kinds of event have each count."""
    rarer = {other: number for other, number in kinds.items() if other < 0.9 * count}
    together = sum(other * number for other, number in rarer.items())
    return sum(rarer.values()) >= 2 and abs(together - count) <= max(1, 0.03 * count)
