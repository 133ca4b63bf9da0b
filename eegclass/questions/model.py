"""What a row's model has learned: its weights, its patterns and its equation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from eegclass.comparison.final_model import Combined, Fitted, Model, fit_combined, fit_model
from eegclass.plotting.colours import DIVERGING, Scale
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot, Points
from eegclass.plotting.scalp import scalp_figure
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Labelled, by_kind
from eegclass.questions.group import Group
from eegclass.questions.plots import image_plot, strongest_channels
from eegclass.recordings import Channel
from eegclass.settings.catalogue import STACKED
from eegclass.table import Table
from eegclass.words import with_minus

MOST_TERMS = 8
MOST_PEOPLE = 24  # whose own scalp maps are drawn
ODDS = "class", "channel", "feature", "unit", "weight", "odds_ratio", "odds_ratio_per_sd", "pattern"
PATTERNS = "class", "channel", "feature", "unit", "pattern"
COMBINED_METHOD = (
    "The combined model was fitted on all trials, and each channel's time bins and band powers "
    "were regressed on its log-odds to give activation patterns (Haufe et al., 2014)."
)
METHOD = (
    "A logistic model was fitted on all trials, and its weights were turned into activation "
    "patterns (Haufe et al., 2014)."
)
SCALED = "Each participant's maps were scaled to a root mean square of 1 before averaging."
RELATIVE = Scale.about_zero("Relative to the largest", 1)
READING = "Weights also cancel noise. Patterns show where the signal is."
PATTERNS_ALONE = "Patterns show where the signal is. The model has no weights by channel."
LARGEST_EXPONENT = 700  # e to a higher power is no float

Maps = dict[str, dict[str, Labelled]]  # "Weights" or "Pattern" → kind → (channels, features)


def patterns(focus: Focus) -> Iterator[Answer]:
    if focus.row.combiner == STACKED:
        yield _of_combined(fit_combined(focus.pipeline, focus.row, focus.features), focus.target)
    else:
        model = fit_model(focus.pipeline, focus.plain.row, focus.features)
        yield _answer(model, focus.target, patterns_figure(model, focus.target))


def weights(focus: Focus) -> Iterator[Answer]:
    model = fit_model(focus.pipeline, focus.plain.row, focus.features)
    yield _answer(model, focus.target, weights_figure(model, focus.target))


def equation(focus: Focus) -> Iterator[Answer]:
    model = fit_model(focus.pipeline, focus.plain.row, focus.features)
    figure = trace_figure(model, focus.trial, focus.target)
    text, row = model.formula(focus.target), model.result.row.name
    yield Answer([_of_row(figure, row)], [odds_table(model)], text, listing=True, row=row)


def _of_row(figure: Figure, row: str) -> Figure:
    return replace(figure, caption=f'The model of "{row}". {figure.caption}')


def _of_combined(model: Combined, target: int) -> Answer:
    kinds, row = _by_kind(model, model.patterns[target]), model.result.row.name
    figure = _on_the_scalp({"Pattern": kinds}, model.channels, model.targets[target])
    rows = [
        (name, *term, value)
        for name, pattern in zip(model.targets, model.patterns, strict=True)
        for term, value in zip(model.terms, pattern.tolist(), strict=True)
    ]
    return Answer(
        [_of_row(figure, row)],
        [Table("patterns", PATTERNS, rows)],
        arrays={f"Pattern {kind}": array for kind, array in kinds.items()},
        row=row,
        method=COMBINED_METHOD,
    )


def _answer(model: Model, target: int, figure: Figure) -> Answer:
    maps = _maps(model, target)
    arrays = {f"{title} {kind}": a for title, kinds in maps.items() for kind, a in kinds.items()}
    units = {feature: unit for _, feature, unit in model.terms}
    for kind, array in _by_kind(model, model.equation.weights[target]).items():
        arrays[f"weight {kind}"] = replace(array, title=units[str(array.dimensions[1].labels[0])])
    row = model.result.row.name
    return Answer(
        [_of_row(figure, row)], [odds_table(model)], arrays=arrays, row=row, method=METHOD
    )


def _by_kind(model: Fitted, values: NDArray) -> dict[str, Labelled]:
    shaped = values.reshape(len(model.channels), -1)
    return by_kind(shaped, model.channels, model.recipe, model.result.features)


def _maps(model: Model, target: int) -> Maps:
    standard = _by_kind(model, model.standard_weights[target])
    weights = {kind: replace(array, title="logit per SD") for kind, array in standard.items()}
    return {"Weights": weights, "Pattern": _by_kind(model, model.patterns[target])}


def weights_figure(model: Model, target: int = -1) -> Figure:
    return _over_time_and_band(
        _maps(model, target), model.targets[target], "Patterns are per unit of logit."
    )


def _over_time_and_band(maps: Maps, target: str, unit: str) -> Figure:
    plots = []
    for title, kinds in maps.items():
        for kind, array in kinds.items():
            scale = Scale.about_zero(array.title, float(np.nanmax(abs(array.values))))
            plot = image_plot(array, scale) if len(array.values) > 1 else _bars(array, scale)
            plots.append(replace(plot, title=f"{title}, {kind}"))
    caption = f"Red points to {target}. {unit} {READING}"
    return Figure(plots, "weights", columns=2, caption=caption)


def _bars(array: Labelled, scale: Scale) -> Plot:
    values, features = array.values[0], array.dimensions[1]
    edges, x = features.drawn_edges, features.axis()
    marks: list[Mark] = [
        Boxes(edges[:-1], edges[1:], 0, values, _by_sign(values), "paper"),
        Line(x.limits, (0, 0), "muted"),
    ]
    return Plot(marks, x, Axis(scale.label, (1.1 * scale.low, 1.1 * scale.high)))


def _by_sign(values: NDArray) -> list[str]:
    return [DIVERGING[-1] if value > 0 else DIVERGING[0] for value in values]


def patterns_figure(model: Model, target: int = -1) -> Figure:
    return _on_the_scalp(_maps(model, target), model.channels, model.targets[target])


def _on_the_scalp(parts: Maps, channels: Sequence[Channel], target: str) -> Figure:
    """Weights and patterns at the time and in the band of the strongest pattern."""
    maps = {}
    for kind, pattern in parts["Pattern"].items():
        peak = _strongest(pattern)
        for title, kinds in parts.items():
            name = f"{title}, {pattern.dimensions[1].labels[peak]}"
            maps[name] = _relative(kinds[kind].values[:, peak], channels)
    figure = scalp_figure(channels, maps, RELATIVE)
    caption = f"Red points to {target}. {READING if 'Weights' in parts else PATTERNS_ALONE}"
    columns = 2 if len(figure.plots) == len(maps) else figure.columns
    return replace(figure, name="patterns", columns=columns, caption=caption)


def _strongest(pattern: Labelled) -> int:
    return int(np.nansum(pattern.values**2, 0).argmax())


def _relative(values: NDArray, channels: Sequence[Channel]) -> dict[str, float]:
    shares = (values / (np.nanmax(abs(values)) or 1)).tolist()
    return {c.name: share for c, share in zip(channels, shares, strict=True) if np.isfinite(share)}


def trace_figure(model: Model, trial: int, target: int = -1) -> Figure:
    """One trial, counted from 0: its weightiest features add up to a logit, and so to p."""
    trace, terms, trials = model.trace(trial, target), model.terms, model.result.design.trials
    top = np.argsort(-abs(trace.terms))[:MOST_TERMS]
    names = [
        "average trial",
        *(f"{terms[i][0]}, " + with_minus(f"{terms[i][1]}: {trace.values[i]:.3g}") for i in top),
    ]
    steps = [trace.start, *trace.terms[top]]
    if others := len(terms) - len(top):
        names.append(f"{others:,} other features")
        steps.append(trace.logit - sum(steps))
    sums, at = np.cumsum([0, *steps]), np.arange(len(steps))
    marks: list[Mark] = [
        Line((0, 0), (-0.5, len(steps) + 0.5), "muted"),
        Line(np.repeat(sums[1:], 2), np.repeat(np.r_[at, len(at)], 2)[1:-1], "faint"),
        Boxes(sums[:-1], sums[1:], at - 0.35, at + 0.35, _by_sign(np.array(steps))),
        Boxes(0, trace.logit, len(steps) - 0.35, len(steps) + 0.35, "ink"),
    ]
    y = Axis.named("", [*names, "sum"], downwards=True)
    title = f"Trial {trial + 1} ({trials.classes[trials.label[trial]]})"
    adding = Plot(marks, Axis.around("logit", sums), y, title)
    caption = "Each bar is weight × (value − mean)."
    if model.trained[trial]:
        caption += " This trial helped to train the model, so its p is not held out."
    return Figure(
        [adding, _squashing(trace.logit, model.targets[target])], "equation", None, caption
    )


def _squashing(logit: float, name: str) -> Plot:
    reach, p = max(5, 1.15 * abs(logit)), float(expit(logit))
    x = np.linspace(-reach, reach, 201)
    marks: list[Mark] = [
        Line(x, expit(x), "ink", 2),
        Line((logit, logit, -reach), (0, p, p), "muted", dash=1),
        Points([logit], [p], _by_sign(np.array([logit])), size=9),
    ]
    title = with_minus(f"logit {logit:.2f} gives p = {p:.2f}")
    return Plot(marks, Axis("logit", (-reach, reach)), Axis(f"p({name})", (0, 1.02)), title)


def odds_table(model: Model) -> Table:
    """For each class the intercept, then the features from the weightiest down.

    One unit more of a feature multiplies the odds of the class by its odds ratio.
    """
    rows: list[Any] = []
    terms = model.terms
    for target, name in enumerate(model.targets):
        intercept = float(model.equation.intercept[target])
        rows.append((name, None, "intercept", None, intercept, None, None, None))
        weights, standard = model.equation.weights[target], model.standard_weights[target]
        ratios = np.exp(np.minimum([weights, standard], LARGEST_EXPONENT))
        numbers = np.vstack([weights, ratios, model.patterns[target]]).T.tolist()
        rows += [(name, *terms[i], *numbers[i]) for i in np.argsort(-abs(standard), kind="stable")]
    return Table("odds", ODDS, rows)


def patterns_of_group(group: Group) -> Answer:
    """Beside the mean, each participant's pattern where that of the group is strongest."""
    means, (kind, people) = _mean_maps(group), next(iter(group.by_kind("Pattern").items()))
    subjects, names, features = people.dimensions
    channels = names.channels
    figure = _on_the_scalp(means, channels, group.target)
    peak = _strongest(means["Pattern"][kind])
    maps = {
        str(subject): _relative(own[:, peak], channels)
        for subject, own in zip(subjects.labels[:MOST_PEOPLE], people.values, strict=False)
    }
    # A channel that someone lacks is drawn as 0.
    maps = {
        subject: dict.fromkeys(map(str, names.labels), 0.0) | own for subject, own in maps.items()
    }
    caption = (
        f"The pattern at {features.labels[peak]} in {len(maps)} of {len(subjects)} participants."
    )
    each = replace(
        scalp_figure(channels, maps, RELATIVE),
        name="patterns-participants",
        columns=None,
        caption=caption,
    )
    caption = group.caption(f"{group.title}.", figure.caption, SCALED)
    table = _mean_odds(group) if "Weights" in means else _mean_patterns(group)
    return Answer([replace(figure, caption=caption), each], [table], method=SCALED)


def weights_of_group(group: Group) -> Answer:
    figure = _over_time_and_band(_mean_maps(group), group.target, SCALED)
    figure = replace(figure, caption=group.caption(f"{group.title}.", figure.caption))
    each = strongest_channels(
        map(_scaled, group.by_kind("Pattern").values()), "weights", "Pattern, "
    )
    return Answer([figure, each], [_mean_odds(group)], method=SCALED)


def _mean_maps(group: Group) -> Maps:
    return {
        title: {kind: _scaled(people).mean() for kind, people in group.by_kind(title).items()}
        for title in ("Weights", "Pattern")
        if group.by_kind(title)
    }


def _scaled(people: Labelled) -> Labelled:
    """A pattern is per unit of logit, so unscaled the weakest models would rule the mean."""
    sizes = np.sqrt(np.nanmean(people.values**2, (1, 2), keepdims=True))
    return replace(
        people, values=people.values / np.where(sizes, sizes, 1), title="scaled", chance=0
    )


def _mean_patterns(group: Group) -> Table:
    rows = [
        (group.target, *mean.labels_at(cell), mean.title, float(value))
        for mean in map(Labelled.mean, group.by_kind("Pattern").values())
        for cell, value in np.ndenumerate(mean.values)
    ]
    return Table("patterns", PATTERNS, rows)


def _mean_odds(group: Group) -> Table:
    """The mean weights and patterns, in their own units. A group has no intercept."""
    rows = []
    for kind, people in group.by_kind("weight").items():
        weights = people.mean()
        standard, pattern = (group.by_kind(t)[kind].mean().values for t in ("Weights", "Pattern"))
        for cell, weight in np.ndenumerate(weights.values):
            ratios = np.exp(np.minimum(np.r_[weight, standard[cell]], LARGEST_EXPONENT)).tolist()
            about = group.target, *weights.labels_at(cell), weights.title
            rows.append(
                (abs(standard[cell]), (*about, float(weight), *ratios, float(pattern[cell])))
            )
    return Table("odds", ODDS, [row for _, row in sorted(rows, key=lambda each: -each[0])])
