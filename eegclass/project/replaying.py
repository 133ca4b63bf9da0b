"""Computes a plot again from its origin. What the window has computed comes from the cache."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eegclass import work
from eegclass.comparison import Cache, Pipeline, ResultTable, Row, Scored
from eegclass.comparison.steps import full_comparison
from eegclass.errors import InputError
from eegclass.files import Stamp, stamps
from eegclass.output.folder import study_inputs
from eegclass.output.report import BANDS
from eegclass.output.saving import inputs_of
from eegclass.plotting.marks import Band, Figure
from eegclass.plotting.pairs import paired_test_figure
from eegclass.plotting.panels import spoken_name, table_figure
from eegclass.plotting.roc import USUAL_MODE, pinned_figure, roc_figure
from eegclass.plotting.scalp import auc_maps
from eegclass.project.building import preview
from eegclass.project.kept import Origin
from eegclass.project.origins import FOCUS_OPTIONS
from eegclass.project.people import first_of
from eegclass.project.pins import require_usable, result_of, shown_pins
from eegclass.questions import QUESTIONS, quality, question
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.averaging import spectrum_means
from eegclass.questions.class_means import class_averages
from eegclass.questions.signals import signals, signals_figure, traces, traces_figure
from eegclass.studies import plan_study, run_study, usual_store, workers_for
from eegclass.studies.asking import ask_group
from eegclass.studies.figures import FIGURES
from eegclass.words import counted, listed

OF_THE_TABLE = "roc", "scalp-map", "auc-table"
SIGNAL_PLOTS = {  # those that are no questions, with their titles
    "traces": "The cleaned signal",
    "timeline": "The events",
    "class-averages": "Class averages with 95% intervals",
    "class-spectra": "Class spectra with 95% intervals",
    "trials": "Averages, spectra and trials",
    "quality": "The amplitude of each trial",
    "before-and-after": "The signal before and after cleaning",
    "independent-components": "Independent components",
}


@dataclass(frozen=True, eq=False)
class Replayed:
    figure: Figure
    about: str  # what it shows, of which data: the start of its caption
    read: tuple[Stamp, ...] = ()  # the files, as they were

    @property
    def outdated(self) -> bool:
        return stamps(Path(stamp[0]) for stamp in self.read) != self.read


def replay(origin: Origin, cache: Cache) -> Replayed:
    files = []
    for request in origin.requests:
        recordings = () if origin.study else Pipeline(request, cache).recordings
        files += inputs_of(request, recordings)
    read = stamps([*files, *(file for each in origin.readings for file in each.events)])
    again = _of_pins if origin.pins else _of_group if origin.study else _of_analysis
    return replace(again(origin, cache), read=read)


def title_of(origin: Origin) -> str:
    """For a list, such as "ROC, S001R04"."""
    if origin.pins:
        what = "Paired test" if origin.what == "pinned-test" else "ROC"
        return f"{what}, {counted(len(origin.pins), 'pin')}"
    asked = QUESTIONS.get(origin.what)
    title = asked.title if asked else spoken_name(origin.what)
    title += " (second plot)" if origin.number else ""
    return f"{title}, {'group' if origin.study else first_of(origin.request.files)}"


def _of_table(
    table: ResultTable, features: str, shown: Sequence[Scored], origin: Origin
) -> tuple[str, Figure]:
    """The plots that a recording's table and a group's have in common."""
    if origin.what == "roc":
        mode = origin.option("mode", USUAL_MODE)
        figure = roc_figure(table, features, shown or None, mode)
        banded = any(isinstance(mark, Band) for mark in figure.plots[0].marks)
        return f"ROC curves, with any other rows in grey{BANDS[mode] if banded else ''}", figure
    if origin.what == "scalp-map":
        return "The AUC of each channel", auc_maps(table, origin.selected, [features])
    return "The AUC table", table_figure(table, origin.selected)


def _of_analysis(origin: Origin, cache: Cache) -> Replayed:
    pipeline = Pipeline(origin.request, cache)
    files = listed((recording.name for recording in pipeline.recordings), 3)
    if origin.what in SIGNAL_PLOTS:
        return Replayed(signal_figure(pipeline, origin), _about(SIGNAL_PLOTS[origin.what], files))
    focus = _focus(origin, pipeline)
    if origin.what in OF_THE_TABLE:
        shown = [focus.result(row) for row in focus.rows]
        title, figure = _of_table(focus.table, focus.features, shown, origin)
    else:
        asked = question(origin.what)
        title, figure = asked.title, _numbered(asked.last_answer(focus), origin)
    return Replayed(figure, _about(title, files, focus.table.summary))


def _focus(origin: Origin, pipeline: Pipeline) -> Focus:
    table = work.last(full_comparison(pipeline))
    known = {row.name: row for row in table.rows}
    rows = tuple(known.get(name) or Row(name, channels) for name, channels in origin.rows)
    require_usable((name for row in rows for name in row.channels), pipeline)
    focus = Focus.on(table, pipeline, (), origin.features, origin.classifier)
    options: dict[str, Any] = {n: value for n, value in origin.options if n in FOCUS_OPTIONS}
    return replace(focus, rows=rows or focus.rows, **options)


def _about(title: str, *source: str) -> str:
    return f"{title.rstrip('.')} ({'; '.join(source).replace(' · ', '; ')})."


def _of_group(origin: Origin, cache: Cache) -> Replayed:
    assert origin.study
    readings = dict(zip(origin.request.files, origin.readings, strict=False))
    plan = plan_study(origin.request, origin.study, readings)
    key = "study", plan, stamps(study_inputs(plan))
    study = cache.get(key, lambda: work.last(run_study(plan, workers_for(), usual_store())))
    table = study.of_classifier(origin.classifier) if origin.classifier else study
    features = origin.features or study.main_features
    rows = [row for row in origin.selected if row in study.row_names]
    if origin.what in OF_THE_TABLE:
        shown = [table.column(features)[row] for row in rows]
        title, figure = _of_table(table, features, shown, origin)
    elif origin.what in FIGURES:
        drawn = FIGURES[origin.what]
        title, figure = drawn.caption, drawn.draw(table, features, rows)
    else:
        asked = rows, features, origin.classifier, origin.option("target")
        answer = work.last(ask_group(study, origin.what, workers_for(), usual_store(), *asked))
        title, figure = question(origin.what).title, _numbered(answer, origin)
    about = _about(title, study.summary)
    return Replayed(figure, f"{about} {study.shortfall}" if study.problems else about)


def _of_pins(origin: Origin, cache: Cache) -> Replayed:
    shown, shared = shown_pins(origin.pins, {pin: result_of(pin, cache) for pin in origin.pins})
    if origin.what == "pinned-test":
        return Replayed(paired_test_figure(shown), "Paired differences in AUC.")
    panels, mode = origin.option("panels", False), origin.option("mode", USUAL_MODE)
    return Replayed(pinned_figure(shown, shared, panels, mode), "ROC curves.")


def _numbered(answer: Answer, origin: Origin) -> Figure:
    if origin.point and answer.at:
        answer = answer.at(*origin.point)
    if origin.number >= len(answer.figures):
        raise InputError("The answer no longer has this plot.")
    return answer.figures[origin.number]


def signal_figure(pipeline: Pipeline, origin: Origin) -> Figure:
    """One of the `SIGNAL_PLOTS`."""
    match origin.what:
        case "traces":
            return _traces(pipeline, origin)
        case "timeline":
            return preview(pipeline.recordings, origin.option("specs", ())).timeline
        case "class-averages":
            return class_averages(pipeline, _channels(pipeline, origin)[0])
        case "class-spectra":
            (channel,) = _channels(pipeline, origin)
            return Figure([spectrum_means(pipeline).classes_plot(channel)], "class-spectra")
        case "trials":
            return signals_figure(signals(pipeline, _channels(pipeline, origin)))
        case "quality":
            return quality.quality_figure(quality.quality(pipeline))
        case "before-and-after":
            where = origin.option("file", 0), *origin.option("stretch", (0, 10))
            return quality.before_and_after(pipeline.recordings, pipeline.request, *where)
    return _components(pipeline, origin)


def _channels(pipeline: Pipeline, origin: Origin) -> list[str]:
    names = list(origin.option("channels", ()))
    require_usable(names, pipeline)
    return names


def _traces(pipeline: Pipeline, origin: Origin) -> Figure:
    file, (start, length) = origin.option("file", 0), origin.option("stretch", (0, 10))
    page = traces(pipeline.recordings[file], pipeline.request, start, length)
    names = [channel.name for channel in page.channels]
    shown = [names.index(name) for name in origin.option("channels", names) if name in names]
    trials = pipeline.design.trials if origin.option("trials", False) else None
    return traces_figure(page, shown, origin.option("spacing", 100), trials, file, origin.selected)


def _components(pipeline: Pipeline, origin: Origin) -> Figure:
    if pipeline.settings.eyes != "ica":
        raise InputError("These settings have no ICA, and so no components.")
    found = quality.decomposition(pipeline.recordings, pipeline.request, origin.option("file", 0))
    if (component := origin.option("component", 0)) >= len(found.courses):
        raise InputError(f"The ICA no longer has a component {component + 1}.")
    return (quality.component_figure if origin.number else quality.component_maps)(found, component)
