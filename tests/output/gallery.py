"""One of every kind of figure."""

from eegclass.comparison.final_model import fit_model
from eegclass.plotting import pairs, roc
from eegclass.plotting.colours import row_colour
from eegclass.plotting.panels import comparison_figure
from eegclass.plotting.roc import pinned_figure
from eegclass.plotting.scalp import auc_maps
from eegclass.questions import classes as multiclass
from eegclass.questions import model, overfitting
from eegclass.questions.calibration import calibration_figure
from eegclass.questions.classes import class_report
from eegclass.questions.classifiers import (
    classifiers_figure,
    compare_classifiers,
    differences_figure,
)
from eegclass.questions.components import component_curve, components_figure
from eegclass.questions.every_channel import every_channel_figure
from eegclass.questions.overfitting import learning_curve, penalty_curve
from eegclass.questions.relevance import relevance_figure, relevance_maps
from eegclass.questions.search import forward_search, search_figure
from eegclass.questions.signals import signals, signals_figure, traces, traces_figure
from eegclass.questions.time_maps import auc_map, map_figure
from eegclass.work import last


def gallery(pipeline, table):
    results = [table.column("both")[name] for name in table.leading("both")]
    rows = [result.row for result in results]
    shown = [roc.Shown(r, r.row.name, row_colour(r.row.name), r.row.name) for r in results]
    together, single = rows[1], rows[-1]
    fitted, report = fit_model(pipeline, together, "both"), class_report(results[0])
    lineup = last(compare_classifiers(pipeline, single, "both", ["logistic", "lda"]))
    page = traces(pipeline.recordings[0], pipeline.request, 5, 10)
    quick = pipeline.but(permutations=20)
    return [
        roc.roc_figure(table),
        comparison_figure(table, selected=[single.name]),
        auc_maps(table, [single.name]),
        every_channel_figure(table, "both"),
        pinned_figure(shown, "What the pins share", panels=True),
        pairs.fold_by_fold_figure(shown[:2]),
        pairs.matrix_figure(shown),
        classifiers_figure(lineup),
        differences_figure(lineup),
        components_figure(component_curve(pipeline, single, "both", "lda")),
        model.weights_figure(fitted),
        model.patterns_figure(fitted),
        calibration_figure(results[0]),
        model.trace_figure(fitted, 3),
        multiclass.confusion_figure(report),
        overfitting.training_gap_figure(learning_curve(pipeline, rows, "both", "logistic", (1.0,))),
        overfitting.learning_figure(learning_curve(pipeline, rows[-2:], "both", "logistic")),
        overfitting.penalty_figure(penalty_curve(pipeline, rows[-2:], "both")),
        relevance_figure(relevance_maps(pipeline, "both")),
        search_figure(last(forward_search(pipeline, "both", most=3))),
        signals_figure(signals(pipeline, [row.name for row in rows[-2:]])),
        traces_figure(page, range(min(16, len(page.channels))), 100, pipeline.design.trials, 0),
        *(map_figure(last(auc_map(quick, kind))) for kind in ("course", "channel-band")),
    ]
