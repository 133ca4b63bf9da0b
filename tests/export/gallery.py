"""One of every kind of figure."""

from eegclass.analysis.classifiers import compare_classifiers
from eegclass.analysis.components import component_curve
from eegclass.analysis.model import fit_model
from eegclass.analysis.multiclass import class_report
from eegclass.analysis.overfitting import learning_curve, penalty_curve, training_gap
from eegclass.analysis.relevance import relevance_maps
from eegclass.analysis.search import forward_search
from eegclass.analysis.signals import signals, traces
from eegclass.analysis.time_maps import auc_map
from eegclass.figures import model, multiclass, overfitting, pairs, roc
from eegclass.figures.classifiers import classifiers_figure, differences_figure
from eegclass.figures.components import components_figure
from eegclass.figures.composite import comparison_figure
from eegclass.figures.every_channel import every_channel_figure
from eegclass.figures.pinned import pinned_figure
from eegclass.figures.relevance import relevance_figure
from eegclass.figures.scalp import auc_maps
from eegclass.figures.search import search_figure
from eegclass.figures.signals import signals_figure, traces_figure
from eegclass.figures.time_maps import map_figure
from eegclass.work import last


def gallery(pipeline, table):
    results = [table.column("both")[name] for name in table.leading("both")]
    rows, shown = [result.row for result in results], list(map(roc.Shown.as_row, results))
    together, single = rows[1], rows[-1]
    fitted, report = fit_model(pipeline, together, "both"), class_report(results[0])
    lineup = last(compare_classifiers(pipeline, single, "both", ["logistic", "lda"]))
    page = traces(pipeline.recordings[0], pipeline.request, 5, 10)
    quick = pipeline.but(permutations=20)
    return [
        roc.roc_figure(table),
        comparison_figure(table, selected=[single.name]),
        auc_maps(table, [single.name]),
        every_channel_figure(table, "both", [single.name]),
        pinned_figure(shown, "What the pins share", panels=True),
        pairs.fold_by_fold_figure(shown[:2]),
        pairs.matrix_figure(shown),
        classifiers_figure(lineup),
        differences_figure(lineup),
        components_figure(component_curve(pipeline, single, "both", "lda")),
        model.weights_figure(fitted),
        model.patterns_figure(fitted),
        model.calibration_figure(results[0]),
        model.trace_figure(fitted, 3),
        multiclass.confusion_figure(report),
        overfitting.training_gap_figure(training_gap(pipeline, rows, "both")),
        overfitting.learning_figure(learning_curve(pipeline, rows[-2:], "both")),
        overfitting.penalty_figure(penalty_curve(pipeline, rows[-2:], "both")),
        relevance_figure(relevance_maps(pipeline, "both")),
        search_figure(last(forward_search(pipeline, "both", most=3))),
        signals_figure(signals(pipeline, [row.name for row in rows[-2:]])),
        traces_figure(page, range(min(16, len(page.channels))), 100, pipeline.design.trials, 0),
        *(map_figure(last(auc_map(quick, kind))) for kind in ("course", "channel-band")),
    ]
