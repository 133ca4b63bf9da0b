"""The plots of the signal that are no questions, by the names that origins give them."""

from collections.abc import Callable

from eegclass.comparison import Pipeline
from eegclass.errors import InputError
from eegclass.plotting.marks import Figure
from eegclass.project.building import preview
from eegclass.project.kept import Origin
from eegclass.questions import quality
from eegclass.questions.averaging import spectrum_means
from eegclass.questions.class_means import class_averages
from eegclass.questions.signals import signals, signals_figure, traces, traces_figure


def _channels(pipeline: Pipeline, origin: Origin) -> list[str]:
    names = list(origin.option("channels", ()))
    if missing := [name for name in names if name not in pipeline.trials.names]:
        raise InputError(f"The recording no longer has a usable {missing[0]}.")
    return names


def _traces(pipeline: Pipeline, origin: Origin) -> Figure:
    file, (start, length) = origin.option("file", 0), origin.option("stretch", (0, 10))
    page = traces(pipeline.recordings[file], pipeline.request, start, length)
    names = [channel.name for channel in page.channels]
    shown = [names.index(name) for name in origin.option("channels", names) if name in names]
    trials = pipeline.design.trials if origin.option("trials", False) else None
    return traces_figure(page, shown, origin.option("spacing", 100), trials, file, origin.selected)


def _spectra(pipeline: Pipeline, origin: Origin) -> Figure:
    (channel,) = _channels(pipeline, origin)
    return Figure([spectrum_means(pipeline).classes_plot(channel)], "class-spectra")


def _cleaning(pipeline: Pipeline, origin: Origin) -> Figure:
    where = origin.option("file", 0), *origin.option("stretch", (0, 10))
    return quality.before_and_after(pipeline.recordings, pipeline.request, *where)


def _components(pipeline: Pipeline, origin: Origin) -> Figure:
    if pipeline.settings.eyes != "ica":
        raise InputError("These settings have no ICA, and so no components.")
    found = quality.decomposition(pipeline.recordings, pipeline.request, origin.option("file", 0))
    if (component := origin.option("component", 0)) >= len(found.courses):
        raise InputError(f"The ICA no longer has a component {component + 1}.")
    return (quality.component_figure if origin.number else quality.component_maps)(found, component)


SIGNAL_PLOTS: dict[str, tuple[str, Callable[[Pipeline, Origin], Figure]]] = {
    "traces": ("The cleaned signal", _traces),
    "timeline": ("The events", lambda p, o: preview(p.recordings, o.option("specs", ())).timeline),
    "class-averages": (
        "Class averages with 95% intervals",
        lambda p, o: class_averages(p, _channels(p, o)[0]),
    ),
    "class-spectra": ("Class spectra with 95% intervals", _spectra),
    "trials": (
        "Averages, spectra and trials",
        lambda p, o: signals_figure(signals(p, _channels(p, o))),
    ),
    "quality": (
        "The amplitude of each trial",
        lambda p, _: quality.quality_figure(quality.quality(p)),
    ),
    "before-and-after": ("The signal before and after cleaning", _cleaning),
    "independent-components": ("Independent components", _components),
}
