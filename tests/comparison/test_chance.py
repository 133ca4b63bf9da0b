"""Which cells are permuted, and how closely."""

import numpy as np
import pytest

from eegclass.comparison import Cell, chance
from eegclass.settings.catalogue import COMBINERS, Combiner
from eegclass.statistics import relabel
from tests.statistics.designs import pipeline_of, planted, shuffled, statistics_of, table_of


@pytest.mark.parametrize(
    ("classes", "rare", "settings"),
    [(2, False, {}), (2, True, {}), (3, False, {}), (2, False, {"C": 10}), (2, False, {"C": 1e-5})],
)
def test_fits_that_stop_early_move_no_auc_by_a_tenth_of_chance(classes, rare, settings):
    trials = chance.MANY_TRIALS
    label = shuffled(trials, 10) == 0 if rare else shuffled(trials, classes)
    pipeline = pipeline_of(planted(label, {"C3": 1}), features="both", **settings)
    design = pipeline.design
    labels = relabel(design.trials.label, design.folds, 30, 0)
    for result in table_of(pipeline).results:
        if result.row.plain:
            exact = chance.refitted_aucs(pipeline, [result], labels)
            rough = chance.refitted_aucs(pipeline, [result], labels, chance.ROUGH_TOLERANCE)
            assert np.abs(rough - exact).max() < exact.std() / 10


def test_a_model_that_cannot_be_refitted_gets_no_p(monkeypatch):
    own = Combiner("own", "in its own way", model="comparison.best_channel:result")
    monkeypatch.setitem(COMBINERS, "own", own)
    table = statistics_of(pipeline_of(planted(shuffled(40), {"C3": 3}), permutations=39))
    assert table.evidence_on(Cell("own", "both")).p is None
    assert table.evidence_on(Cell("combined", "both")).p == 1 / 40
