"""The questions about the combined model, and the plain row that stands in for it in others."""

from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from eegclass.comparison import Comparison, combined
from eegclass.comparison.final_model import fit_combined
from eegclass.questions import QUESTIONS
from eegclass.questions.answer import Focus
from tests.comparison.planting import pipeline_of, planted, wave


def ask(pipeline, name, *rows, **options):
    table = Comparison(pipeline.request, pipeline.design, pipeline.rows)
    return QUESTIONS[name].last_answer(Focus.on(table, pipeline, rows, **options))


@pytest.fixture(scope="module")
def evoked():
    return pipeline_of(planted(wave), permutations=0)


def rhythm(random, label, times):
    phase = random.uniform(0, 2 * np.pi)
    return np.outer([0, label, 0, 0], 12 * np.sin(2 * np.pi * 11 * times + phase))


def test_the_shares_go_to_the_experts_of_the_planted_effect(evoked):
    induced = pipeline_of(planted(partial(rhythm, np.random.default_rng(0))))
    for pipeline, waveform in (evoked, True), (induced, False):
        table = ask(pipeline, "experts").tables[0].frame()
        assert table.share.sum() == pytest.approx(1, abs=1e-5)
        share = table.share[table.expert.str.endswith("waveform")].sum()
        assert share > 0.8 if waveform else share < 0.05


def test_no_expert_is_singled_out_among_equal_shares(evoked):
    assert "largest share" in ask(evoked, "experts").text
    without_effect = ask(evoked.but(channels=["C3", "C4"]), "experts", features="waveform")
    assert np.ptp(without_effect.tables[0].frame().share) < 0.05
    assert "about equal" in without_effect.text


def test_an_expert_has_the_auc_of_its_own_scores_and_keeps_to_its_column(evoked):
    table = ask(evoked, "experts", features="spectrum").tables[0].frame()
    stacked, design = combined.validated(evoked)[0], evoked.design
    truth, fold = design.targets[0, design.folds.trial], design.folds.fold
    expected = {
        expert.name: roc_auc_score(
            truth, scores[0] - (np.bincount(fold, scores[0]) / np.bincount(fold))[fold]
        )
        for expert, scores in zip(stacked.experts, stacked.own_scores, strict=True)
        if expert.column == "spectrum"
    }
    assert dict(zip(table.expert, table.auc, strict=True)) == pytest.approx(expected, abs=1e-3)


def test_the_pattern_of_the_combined_model_is_the_planted_wave(evoked):
    answer = ask(evoked, "patterns", features="waveform")
    assert (answer.row, answer.text) == ("combined", "")
    pattern = answer.arrays["Pattern waveform"]
    channel, moment = np.unravel_index(pattern.values.argmax(), pattern.values.shape)
    assert pattern.dimensions[0].labels[channel] == "Cz"
    assert pattern.dimensions[1].centres[moment] == pytest.approx(0.4, abs=0.05)
    log_odds = fit_combined(evoked, evoked.rows[0], "waveform").stack.log_odds(
        evoked.expert_features()
    )
    feature = evoked.features().select("waveform")[channel, :, moment]
    assert pattern.values.max() == pytest.approx(np.polyfit(log_odds[0], feature, 1)[0], rel=1e-3)


@pytest.mark.parametrize("name", ["weights", "equation", "training", "time-course"])
def test_a_plain_row_that_stands_in_is_named(evoked, name):
    answer = ask(evoked, name, "combined")
    assert answer.text.startswith('This shows "all decorrelated" in place of "combined"')
    assert answer.row in ("", "all decorrelated")
    assert not any("combined" in row for table in answer.tables for row in table.rows)
    assert not answer.at or answer.at(0.4, 0).text == answer.text
    assert "in place of" not in ask(evoked, name, "Cz").text
