"""Says where a plot on the screen comes from, so that `replaying` can give it again."""

from collections.abc import Sequence
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from eegclass.project.kept import Origin, Pin
from eegclass.project.workspace import Workspace
from eegclass.questions.answer import Focus
from eegclass.settings import Reading, Request
from eegclass.settings.fields import PER_RECORDING
from eegclass.settings.request import Assignment
from eegclass.studies import Study

FOCUS_OPTIONS = [field.name for field in fields(Focus) if field.default is not MISSING]


def origin_of(what: str, **values: Any) -> Origin:
    """Values for which an origin has no field become its options."""
    own = {name: values.pop(name) for name in Origin.model_fields if name in values}
    return Origin(what=what, options=tuple(values.items()), **own)


def of_focus(what: str, focus: Focus | None, **more: Any) -> Origin | None:
    if not focus:
        return None
    own = {name: getattr(focus, name) for name in FOCUS_OPTIONS}
    return origin_of(
        what,
        request=focus.pipeline.request,  # with every classifier, as p is corrected for them all
        features=focus.features,
        classifier=focus.classifier,
        rows=tuple((row.name, row.channels) for row in focus.rows),
        **own | more,
    )


def of_group(what: str, study: Study | None, **more: Any) -> Origin | None:
    """Who is who is spelled out, so that the panel keeps its participants."""
    if not study:
        return None
    plan = study.plan
    readings: dict[Path, Reading] = {}
    for request in (participant.request for participant in plan.participants):
        own = request.settings.only(Reading).for_each(len(request.files))
        readings |= dict(zip(request.files, own, strict=True))
    assignments = [
        Assignment(file=run.file, subject=run.subject, task=run.task, run=run.run, group=run.group)
        for run in plan.runs
    ]
    request, choices = (
        plan.request.but(files=list(readings)),
        plan.choices.but(assignments=assignments),
    )
    return origin_of(
        what, request=request, study=choices, readings=tuple(readings.values()), **more
    )


def of_pins(what: str, pins: Sequence[Pin], **options: Any) -> Origin | None:
    return origin_of(what, pins=tuple(pins), **options) if pins else None


def with_present_settings(origin: Origin, workspace: Workspace) -> Origin:
    """The same plot of the same recordings and classes, with the workspace's settings and marks.

    Pins stay as they are: they are there to set one setting beside another.
    """
    if origin.pins:
        return origin
    request = origin.request
    files = {*request.files, *request.test_files}
    own = (*PER_RECORDING, "class_from", "add_channels", "classifier", "combine")
    present = Request(
        files=request.files,
        test_files=request.test_files,
        classes=request.classes,
        marks=tuple(marks for marks in workspace.marks if marks.file in files),
        settings=workspace.settings.but(**{name: getattr(request.settings, name) for name in own}),
    )
    same = present.settings == request.settings and set(present.marks) == set(request.marks)
    return origin if same else origin.but(request=present)
