"""Events: making them, setting breaks and BAD spans apart, and choosing the classes' field."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eegclass.errors import InputError
from eegclass.recordings.recording import Events, composed
from eegclass.recordings.source import Source
from eegclass.settings.fields import by_file
from eegclass.words import listed

_BREAK = re.compile(r"(\w+/)?((bad |edge )?boundary|new segment(/.*)?|dc correction/.*)", re.I)
# "BAD_blink", "bad_blink", "BAD muscle" and "Bad" mark spans; "bad feedback" is an event.
_BAD = re.compile(
    r"(Comment/)?(BAD([\W_].*)?|Bad Interval/.*|(?i:bad(_.*|[ -](segment|span|interval).*)?))"
)
_SKIP = "bad_acq_skip"
_BLANK = re.compile(r"[\s\x00-\x1f\x7f]")  # no-break spaces, line breaks and control codes
_ABSENT = ("", "n/a", "nan", "<na>")


def name_of(value: Any) -> str:
    """A cell or a code as a name: 2.0 is "2", and a missing value is ""."""
    if isinstance(value, float | np.floating):
        value = f"{value:.0f}" if float(value).is_integer() else f"{value:.7g}"
    text = "" if value is None else tidied(str(value))
    return "" if text.lower() in _ABSENT else text


def tidied(text: str) -> str:
    """Text as a name, whatever it says."""
    text = composed(_BLANK.sub(" ", text).strip())
    if text.endswith("0") and re.fullmatch(r"-?\d+[.,]0+", text):
        return re.split("[.,]", text)[0]
    return text


def is_break(name: str) -> bool:
    return bool(_BREAK.fullmatch(name))


def as_durations(seconds: NDArray[np.float64], rate: float) -> NDArray[np.float64]:
    """For formats in which an instant lasts one sample. For us it lasts none."""
    return np.where(seconds * rate > 1.5, seconds, 0)


def make_events(sample: ArrayLike, duration: ArrayLike, names: Iterable[Any]) -> Events:
    """Events from cells or codes of any type."""
    return named_events(sample, duration, [name_of(value) for value in names])


def named_events(sample: ArrayLike, duration: ArrayLike, name: Sequence[str]) -> Events:
    """Round to samples and sort. Events with no name or no time are left out.

    Halves round up, since EEGLAB puts a boundary half a sample before the part that it starts.
    """
    at = np.asarray(sample, dtype=float)
    seconds = np.broadcast_to(np.asarray(duration, dtype=float), at.shape)
    seconds = np.where(np.isfinite(seconds) & (seconds > 0), seconds, 0)
    kept = np.flatnonzero((np.abs(at) < 2**53) & np.array([bool(n) for n in name], dtype=bool))
    kept = kept[np.argsort(at[kept], kind="stable")]
    return Events(
        np.floor(at[kept] + 0.5).astype(np.int64),
        seconds[kept],
        tuple(name[i] for i in kept.tolist()),
    )


def _subset(events: Events, rows: Sequence[int]) -> Events:
    index = np.array(rows, dtype=int)
    return Events(events.sample[index], events.duration[index], tuple(events.name[i] for i in rows))


def merged(several: Sequence[Events]) -> Events:
    """An event that both an annotation and a trigger record counts once."""
    rows: dict[tuple[int, str], float] = {}
    for events in several:
        for sample, duration, name in zip(events.sample, events.duration, events.name, strict=True):
            rows.setdefault((sample, name), duration)
    return named_events([at for at, _ in rows], list(rows.values()), [name for _, name in rows])


def set_apart(source: Source) -> None:
    """Move boundaries and BAD spans out of the source's default field, and out of its others."""
    main = next((name for name, events in source.fields.items() if events.name), None)
    if source.epoched or main is None:
        return
    events = source.fields[main]
    names = set(events.name)
    lower = {name.lower() for name in names}
    breaks = set(filter(is_break, names))
    # Beside "good_word", "bad_word" is a condition.
    bad = {
        n for n in filter(_BAD.fullmatch, names) if n.lower().replace("bad", "good") not in lower
    }
    kept, removed = [], set()
    for row, name in enumerate(events.name):
        start, length = int(events.sample[row]), round(events.duration[row] * source.rate)
        if name in breaks:
            source.breaks.append(start)
        elif name in bad and (length > 1 or "BAD" in name or name.startswith("Bad Interval")):
            source.bad_spans.append((start, start + max(1, length)))
            if name.lower() == _SKIP:
                source.breaks += [start, start + length]
        else:
            kept.append(row)
            continue
        removed.add((start, events.duration[row]))
    if not removed:
        return
    # The other fields lose the events at those times, unless a kept event is there too.
    removed -= {(events.sample[row], events.duration[row]) for row in kept}
    for field, other in source.fields.items():
        times = enumerate(zip(other.sample, other.duration, strict=True))
        rows = kept if field == main else [row for row, time in times if time not in removed]
        source.fields[field] = _subset(other, rows)


def lay_out_epochs(
    path: Path, source: Source, length: int, tmin: float, columns: dict[str, list[Any]]
) -> None:
    """Give epochs that lie end to end their breaks, and one event each, at time zero."""
    zero = round(-tmin * source.rate)
    if not 0 <= zero < length - 1:
        zero = 0
        source.notes.append(
            f"The epochs of {path.name} begin at {tmin:g} s and do not hold time zero, "
            "so times count from their start."
        )
    starts = np.arange(0, source.samples, length)
    source.epoched, source.breaks = True, starts[1:].tolist()
    source.fields = {
        name: make_events(starts + zero, (length - zero) / source.rate, values)
        for name, values in columns.items()
    }


def all_fields(source: Source) -> dict[str, Events]:
    """Every way to name the events, the default first."""
    fields = {composed(name): events for name, events in source.fields.items() if events.name}
    triggers = {composed(name): events for name, events in source.triggers.items() if events.name}
    main = [*list(fields.values())[:1], *triggers.values()]
    if len(main) > 1:
        return {"all events": merged(main)} | fields | triggers
    return fields | triggers


def chosen(path: Path, fields: Mapping[str, Events], class_from: str | None) -> Events:
    if not class_from or by_file(class_from):
        return next(iter(fields.values()), None) or make_events([], [], [])
    wanted = composed(class_from).strip()
    if wanted in fields:
        return fields[wanted]
    for name, events in fields.items():
        if name.casefold() == wanted.casefold():
            return events
    others = f"Its fields are {listed(fields)}." if fields else "It has no events; use --events."
    raise InputError(f'{path.name} has no event field "{wanted}". {others}')


def field_values(events: Events, field: Events) -> list[str]:
    """What a field says of each event, or "". The two are matched by their samples.

    Events on one sample pair off in order if the field has as many values there. Otherwise they
    share its value, or have none if it has several.
    """
    at_sample: dict[int, list[str]] = {}
    for sample, value in zip(field.sample.tolist(), field.name, strict=True):
        at_sample.setdefault(sample, []).append(value)
    values: list[str] = []
    for sample, count in Counter(events.sample.tolist()).items():
        there = at_sample.get(sample, [])
        if len(there) == count:
            values += there
        else:
            values += [there[0] if len(set(there)) == 1 else ""] * count
    return values
