"""Short names that tell pooled recordings apart."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from eegclass.recordings.recording import Recording


def file_classes(recordings: Sequence[Recording]) -> list[str]:
    """The class of each file: its stem, with as much of its path as tells it from the others."""
    paths = [recording.path for recording in recordings]
    stems = [path.parent / path.stem for path in paths]
    alike = Counter(path.parent / path.stem for path in set(paths))
    return _tails([s if alike[s] == 1 else p for s, p in zip(stems, paths, strict=True)])


def file_names(recordings: Sequence[Recording]) -> tuple[str, ...]:
    """Names that tell the recordings apart, even one that is given twice."""
    seen: Counter[str] = Counter()
    names = []
    for name in _tails([recording.path for recording in recordings]):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)


def _tails(paths: list[Path]) -> list[str]:
    """The shortest ending of each path that no other path has."""
    tails: dict[Path, str] = {}
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        endings = {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
        counts = Counter(endings.values())
        tails = {path: end for path, end in endings.items() if counts[end] == 1} | tails
    return [tails.get(path, path.name) for path in paths]
