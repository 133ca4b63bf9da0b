"""Short names that tell pooled recordings apart."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from eegclass.recordings.recording import Recording, composed
from eegclass.trials.trials import FEWEST_TRIALS
from eegclass.words import natural

_LETTERS = re.compile(r"[^\W\d_]+")
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")


def file_classes(recordings: Sequence[Recording]) -> list[str]:
    """The class of each file: its stem, with as much of its path as tells it from the others."""
    paths = [recording.path for recording in recordings]
    stems = [path.parent / path.stem for path in paths]
    alike = Counter(path.parent / path.stem for path in set(paths))
    return _tails([s if alike[s] == 1 else p for s, p in zip(stems, paths, strict=True)])


def words_in(folders: Sequence[str], stem: str) -> list[str]:
    """The file "left/S1_run2.csv" has the words left, S1, S, run2 and run."""
    text = composed(" ".join([*folders, stem]))
    return [*folders, *_LETTERS_AND_DIGITS.findall(text), *_LETTERS.findall(text)]


def files_by_word(recordings: Sequence[Recording]) -> dict[str, list[str]]:
    """The files, named as by `file_classes`, that have each word in their name or their folders.

    Words that all files have are left out.
    """
    found: dict[str, list[str]] = {}
    spelled: dict[str, str] = {}
    shared = set.intersection(*(set(recording.path.parents) for recording in recordings))
    for recording, name in zip(recordings, file_classes(recordings), strict=True):
        folders = [folder.name for folder in recording.path.parents if folder not in shared]
        words = words_in(folders, recording.path.stem)
        for word in dict.fromkeys(spelled.setdefault(each.casefold(), each) for each in words):
            found.setdefault(word, []).append(name)
    return {word: files for word, files in found.items() if len(files) < len(recordings)}


def groupings(recordings: Sequence[Recording]) -> list[dict[str, list[str]]]:
    """The ways in which words of the names, or else folders, sort all files into large classes."""
    words = {
        w: files for w, files in files_by_word(recordings).items() if len(files) >= FEWEST_TRIALS
    }
    in_names = {word.casefold() for r in recordings for word in _LETTERS.findall(r.path.stem)}
    folders = {recording.path.parent.name for recording in recordings}
    found: list[dict[str, list[str]]] = []
    for chosen in (
        [word for word in words if word.casefold() in in_names],
        [word for word in words if word in folders],
    ):
        groups = {word: words[word] for word in sorted(chosen, key=natural)}
        members = sorted(groups.values())
        each_once = sorted(chain(*members)) == sorted(file_classes(recordings))
        if each_once and all(sorted(other.values()) != members for other in found):
            found.append(groups)
    return found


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
        if len(tails) == len(endings):
            break
    return [tails.get(path, path.name) for path in paths]
