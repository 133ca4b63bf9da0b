"""What a saved model says of new recordings."""

import numpy as np

from eegclass.analysis.applying import Prediction
from eegclass.figures.colours import series_colour
from eegclass.figures.marks import Axis, Figure, Line, Mark, Plot, Points
from eegclass.figures.roc import lone_curve


def prediction_figure(prediction: Prediction) -> Figure:
    """Each trial's probability, keyed by its number from 1, and the ROC curve if there is one."""
    trials, names = prediction.trials, prediction.model.class_names
    one_file = len(trials.files) == 1
    at = trials.onset if one_file else np.arange(1, len(trials) + 1)
    x = Axis.around("Time (s)" if one_file else "Trial", at)
    two = len(names) == 2
    heights = prediction.probability[1] if two else prediction.probability.max(0)
    group = trials.label if prediction.labelled else prediction.predicted
    marks: list[Mark] = [Line(x.limits, (1 / len(names),) * 2, "muted", dash=1)]
    for label, name in enumerate(names):
        own, colour = np.flatnonzero(group == label), series_colour(label)
        marks.append(Line((np.nan,), (np.nan,), colour, 3, label=name))
        marks.append(Points(at[own], heights[own], colour, keys=[str(i + 1) for i in own]))
    y = Axis(f"Probability of {names[1]}" if two else "Highest probability", (-0.02, 1.02))
    plots = [Plot(marks, x, y, f"By {'true' if prediction.labelled else 'most probable'} class")]
    if result := prediction.result:
        plots.append(lone_curve(result, result.row.name))
    return Figure(plots, "predictions")
