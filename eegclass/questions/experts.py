"""What the combined model rests on: each expert's share, and its AUC alone."""

from collections.abc import Iterator

import numpy as np

from eegclass.comparison import combined
from eegclass.comparison.result_table import CELL
from eegclass.plotting.colours import row_colour
from eegclass.plotting.marks import Axis, Boxes, Figure, Line, Mark, Plot, Points
from eegclass.questions.answer import Answer, Focus
from eegclass.questions.arrays import Dimension, Labelled, long_table
from eegclass.questions.group import AVERAGED, Group
from eegclass.questions.plots import POINTS, points_plot
from eegclass.settings.catalogue import COMBINERS, STACKED
from eegclass.statistics import pooled_auc
from eegclass.table import Table
from eegclass.words import counted

ROW = COMBINERS[STACKED].row
# By the end of the expert's name, as a covariance's name begins with its band.
LOOKS_FOR = {
    "evoked waveform": "a response with few sources",
    "whole waveform": "any waveform",
    "local waveform": "a slow wave at few electrodes",
    "decorrelated band power": "widespread changes in power",
    "band power": "one rhythm at one place",
    "covariance": "shifts of this band over the scalp",
    "narrow spectral peaks": "a response to flicker",
}
SHARE, ALONE = "Share of the combined model", "AUC alone"
READING = (
    "A share follows how well an expert did alone in training, not what it adds to the others. "
    "Shares stay equal until the experts differ by more than chance."
)
ALIKE = 0.05  # shares that differ by less are called equal
METHOD = (
    "Each expert of the combined model was described by its share, averaged over the folds, and by "
    "the AUC of its own held-out scores."
)


def experts(focus: Focus) -> Iterator[Answer]:
    combined.require_column(focus.features)
    design, stacked = focus.pipeline.design, combined.validated(focus.pipeline)[0]
    serving = [i for i, expert in enumerate(stacked.experts) if expert.serves(focus.features)]
    own = [stacked.experts[i] for i in serving]
    by_fold = stacked.shares[focus.features][:, serving].astype(float)
    aucs = pooled_auc(stacked.own_scores[serving], design.targets, design.folds).mean(1)
    whole = float(pooled_auc(stacked.scores[focus.features], design.targets, design.folds).mean())

    names = (Dimension("expert", tuple(expert.name for expert in own)),)
    share, auc = Labelled(by_fold.mean(0), names, SHARE), Labelled(aucs, names, ALONE, 0.5)
    together = Labelled(np.array([whole]), (Dimension("channels", (ROW,)),), "AUC", 0.5)
    rows = [
        (ROW, focus.features, expert.name, looks_for(expert.name), *numbers)
        for expert, *numbers in zip(own, share.values.tolist(), aucs.tolist(), strict=True)
    ]
    caption = f"The dashed line is chance, and the solid one the combined model. {READING}"
    if len(by_fold) > 1:
        caption = f"Bars are means of {counted(len(by_fold), 'fold')}, a dot each. {caption}"
    plots = [_shares_plot(share, by_fold), _aucs_plot(auc, whole)]
    yield Answer(
        [Figure(plots, "experts", columns=2, caption=caption)],
        [Table("experts", (*CELL[:2], "expert", "looks_for", "share", "auc"), rows)],
        _summary(share, auc, whole),
        listing=True,
        arrays={"share": share, "auc": auc, "combined": together},
        row=ROW,
        method=METHOD,
    )


def looks_for(name: str) -> str:
    return next(words for end, words in LOOKS_FOR.items() if name.endswith(end))


def _summary(share: Labelled, auc: Labelled, whole: float) -> str:
    if len(share.values) > 1 and np.ptp(share.values) < ALIKE:
        return (
            "No expert stood out in training, so their shares are about equal. The combined model "
            f"has an AUC of {whole:.2f}."
        )
    first = int(share.values.argmax())
    return (
        f"The largest share, {share.values[first]:.0%}, goes to {share.labels_at((first,))[0]}. "
        f"Alone it has an AUC of {auc.values[first]:.2f}, and the combined model has {whole:.2f}."
    )


def _shares_plot(share: Labelled, by_fold: np.ndarray) -> Plot:
    (names,) = share.dimensions
    at = names.centres
    marks: list[Mark] = [Boxes(0, share.values, at - 0.3, at + 0.3, "faint")]
    if len(by_fold) > 1:
        marks.append(Points(by_fold.ravel(), np.tile(at, len(by_fold)), "ink", size=3))
    return Plot(marks, Axis(share.title, (0, 1.02)), names.axis(downwards=True))


def _aucs_plot(auc: Labelled, whole: float) -> Plot:
    (names,) = auc.dimensions
    y = names.axis(downwards=True)
    marks: list[Mark] = [
        Line((0.5, 0.5), y.limits, "muted", dash=1),
        Line((whole, whole), y.limits, row_colour(ROW), 1.5),
        Points(auc.values, names.centres, size=8),
    ]
    return Plot(marks, Axis.around(auc.title, auc.values, [0.5, 1, whole]), y)


def of_group(group: Group) -> Answer:
    share, auc = group.arrays["share"], group.arrays["auc"]
    whole = float(group.arrays["combined"].mean().values[0])
    columns = {
        "looks_for": np.array([looks_for(str(name)) for name in share.dimensions[1].labels]),
        "share": share.mean().values,
        "auc": auc.mean().values,
        "sd": auc.sd(),
    }
    head = {"channels": ROW, "features": group.features}
    plots = [points_plot(share, ""), points_plot(auc, "")]
    caption = group.caption(f"{group.title}.", POINTS, READING)
    return Answer(
        [Figure(plots, "experts", columns=2, caption=caption)],
        [
            long_table("experts", share.dimensions[1:], columns, head),
            group.each_table("share", "auc"),
        ],
        f"Means over participants. {_summary(share.mean(), auc.mean(), whole)}",
        listing=True,
        method=AVERAGED,
    )
