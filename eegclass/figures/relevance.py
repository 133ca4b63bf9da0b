"""Maps of channel × feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from eegclass.analysis.relevance import Relevance
from eegclass.features import Recipe
from eegclass.figures.colours import SEQUENTIAL, Scale
from eegclass.figures.marks import Axis, Figure, Image, Plot
from eegclass.settings.catalogue import BOTH


def by_kind(values: NDArray, recipe: Recipe, features: str) -> dict[str, NDArray]:
    """(…, features) → the part of each kind."""
    if features != BOTH:
        return {features: values}
    return {kind: values[..., recipe.columns(kind)] for kind in recipe.kinds}


def feature_axis(recipe: Recipe, kind: str) -> Axis:
    """Time runs evenly. Bands are all drawn equally wide, and their edges are named."""
    edges, label = recipe.kinds[kind].edges, recipe.kinds[kind].axis
    if kind == "waveform":
        return Axis(label, (edges[0], edges[-1]))
    ticks = [(place - 0.5, f"{edge:.3g}") for place, edge in enumerate(edges)]
    return Axis(label, (-0.5, len(edges) - 1.5), tuple(ticks))


def channel_map(
    values: NDArray, channels: Sequence[str], x: Axis, scale: Scale, title: str = ""
) -> Plot:
    """Values (channels, columns), with the first channel on top."""
    image = Image(values, x.limits, (-0.5, len(channels) - 0.5), scale)
    return Plot([image], x, Axis.named("", channels, downwards=True), title, scale=scale)


def relevance_figure(found: Relevance) -> Figure:
    # The least reach keeps noise from looking strong.
    most = max(0.2, float(np.ceil(found.information.max() * 10)) / 10)
    scores = [
        (found.correlation, Scale.about_zero("r", max(0.4, abs(found.correlation).max()))),
        (found.information, Scale("bits", 0, most, SEQUENTIAL)),
    ]
    titles = f"Correlation with {found.target}", "Mutual information"
    plots = []
    for (values, scale), title in zip(scores, titles, strict=True):
        parts = by_kind(values, found.recipe, found.features)
        for place, (kind, part) in enumerate(parts.items(), 1):
            x = feature_axis(found.recipe, kind)
            plot = channel_map(part, found.channels, x, scale, title if place == 1 else "")
            plots.append(plot if place == len(parts) else replace(plot, scale=None))
    caption = "Each feature by itself, over all trials. Nothing is held out."
    return Figure(plots, "relevance", columns=2, caption=caption)
