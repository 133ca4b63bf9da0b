"""The wording that messages, notes and titles share."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence


def listed(names: Iterable[str], most: int = 12) -> str:
    """Join names as a sentence would: "A, B and C", or "A, B and 7 more"."""
    words = list(names)
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    """Put a number before its noun: "1 trial", "45 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    """Roughly: "40 seconds", "3 minutes"."""
    for size, unit in (3600, "hour"), (60, "minute"):
        if seconds >= 1.5 * size:
            return counted(round(seconds / size), unit)
    return counted(max(1, round(seconds)), "second")


def hyphenated(typed: object) -> str:
    """A name of ours as typed, such as "Motor imagery" or "naive_bayes", as we spell it."""
    return "-".join(str(typed).lower().replace("_", " ").split())


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.{3 if p < 0.1 else 2}f}"


def natural(name: str) -> list[str | int]:
    """Sorts S2 before S10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def tally(names: Iterable[str]) -> dict[str, int]:
    """How often each name occurs, in natural order."""
    counts = Counter(names)
    return {name: counts[name] for name in sorted(counts, key=natural)}


def mentions(text: str, name: str) -> bool:
    """Whether the text has this very name: "11.edf" is no mention of "1.edf"."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))


def merged_notes(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """The notes of several files or participants, each once, with its owners unless all have it."""
    owners: dict[tuple[str, ...], list[str]] = {}  # by the text around the owner's name
    for owner, own in notes.items():
        for note in dict.fromkeys(own):
            # A participant's only file often has their name, with a suffix.
            spellings = [owner, *re.findall(rf"{re.escape(owner)}\.[A-Za-z]\w*", note)]
            named = [name for name in spellings if mentions(note, name)]
            around = tuple(note.split(named[0], 1)) if named else (note,)
            owners.setdefault(around, []).append(owner)
    merged = []
    for around, names in owners.items():
        if len(around) > 1:  # the note names its owner
            owner = names[0] if len(names) == 1 else f"each of {listed(names, 4)}"
            merged.append(owner.join(around))
        elif len(names) == len(notes):
            merged.append(around[0])
        else:
            merged.append(f"{listed(names, 4)}: {around[0]}")
    return [f"E{note[1:]}" if note.startswith("each of ") else note for note in merged]


def with_minus(text: str) -> str:
    """Numbers with a true minus sign."""
    return text.replace("-", "−")


def ranging(counts: Collection[int]) -> str:
    """Such as "45 to 90", or just "45"."""
    return " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))
