"""Finished studies as a project keeps them: arrays and JSON, packed into one line of text."""

import base64
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from eegclass import __version__, work
from eegclass.comparison import Cell, Pair
from eegclass.files import stamps
from eegclass.project.kept import KeptStudy
from eegclass.studies import Plan, Store, Study, Workers, run_study
from eegclass.studies.findings import with_findings
from eegclass.studies.group import with_tests
from eegclass.studies.results import Problem
from eegclass.studies.store import as_tuples, packed, unpacked

LARGEST = 1 << 30  # bytes, once unpacked


def kept_or_run(
    plan: Plan, kept: Sequence[KeptStudy], workers: Workers, store: Store
) -> Iterator[Study | KeptStudy]:
    """The kept study of this plan; or else the study as it grows, and last what is to be kept."""
    key = study_key(plan)
    for each in kept:
        if each.key == key and (found := _reopened(each, plan)):
            workers.close()
            yield found
            return
    for study in run_study(plan, workers, store):
        yield study
    if study.lasting:
        yield KeptStudy(key=key, data=_packed(study))


def study_key(plan: Plan) -> str:
    """All that the results depend on, but not where the files lie: a project may move with them.

    A file counts as the same while it has its name, its size and its time of modification.
    """
    parts: list[Any] = [__version__, plan.design, plan.groups, plan.hold_fixed]
    parts.append(plan.request.classes)
    parts += [(run.file, run.subject, run.task, run.run, run.group) for run in plan.runs]
    listings = Store(None)
    for participant in plan.participants:
        work.checkpoint()
        # The classes of a participant may spell out paths, and follow from the plan's.
        parts.append(participant.request.model_dump(exclude={"classes"}))
        parts.append(participant.traits)
        files = stamps(listings.files_of(participant.request))
        parts.append([(Path(path), size, modified) for path, size, modified, _ in files])
    text = json.dumps(parts, default=lambda path: path.name)
    return hashlib.sha256(text.encode()).hexdigest()


def _packed(study: Study) -> str:
    outcomes = []
    arrays: dict[str, Any] = {}
    for number, outcome in enumerate(study.outcomes):
        own, own_arrays = packed(replace(outcome, problems=()))
        outcomes.append(own)
        arrays |= {f"{number} {name}": array for name, array in own_arrays.items()}
    places = {run.file: place for place, run in enumerate(study.plan.runs)}
    about = {
        "outcomes": outcomes,
        "classes": study.request.classes,
        "subjects": study.subjects,
        "problems": [
            (subject, why, places.get(why.file) if isinstance(why, Problem) and why.file else None)
            for subject, why in study.problems
        ],
        "pairs": study.pairs,
        "notes": study.notes,
        "on_one_grid": study.on_one_grid,
    }
    text, stream = json.dumps(about, default=astuple), io.BytesIO()
    np.savez_compressed(stream, about=np.frombuffer(text.encode(), np.uint8), **arrays)
    return base64.b64encode(stream.getvalue()).decode()


def _reopened(kept: KeptStudy, plan: Plan) -> Study | None:
    """None if it is damaged, so that the study is run again."""
    try:
        stream = io.BytesIO(base64.b64decode(kept.data))
        if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > LARGEST:
            return None
        stream.seek(0)
        with np.load(stream, allow_pickle=False) as entry:
            return _study_from(dict(entry), plan)
    except (zipfile.BadZipFile, zlib.error, ValueError, TypeError, LookupError, EOFError):
        return None


def _study_from(stored: dict[str, Any], plan: Plan) -> Study:
    about = as_tuples(json.loads(stored.pop("about").tobytes()))
    arrays: list[dict[str, Any]] = [{} for _ in about["outcomes"]]
    for key, array in stored.items():
        number, name = key.split()
        arrays[int(number)][name] = array
    if about["classes"] != plan.request.classes:  # they went without saying
        plan = plan.with_classes(about["classes"])
    study = Study(
        plan,
        outcomes=tuple(map(unpacked, about["outcomes"], arrays)),
        subjects=about["subjects"],
        problems=tuple(
            (subject, Problem.of(why, None if place is None else plan.runs[place].file))
            for subject, why, place in about["problems"]
        ),
        pairs=tuple(Pair(Cell(*a), Cell(*b), *rest) for a, b, *rest in about["pairs"]),
        on_one_grid=about["on_one_grid"],
        read=stamps(run.file for run in plan.runs),
    )
    return replace(with_findings(with_tests(study)), notes=about["notes"], complete=True)
