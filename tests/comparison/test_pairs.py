import numpy as np
import pytest

from eegclass.comparison.pairs import compare_pairs, same_folds
from eegclass.errors import InputError
from eegclass.output.tables import chosen_pairs_table, pairs_table
from eegclass.plotting.marks import Points, Texts
from eegclass.plotting.pairs import fold_by_fold_figure, matrix_figure
from eegclass.plotting.roc import Shown
from eegclass.words import p_text
from tests.statistics.designs import pipeline_of, planted, shuffled, statistics_of, table_of


@pytest.fixture(scope="module")
def pipeline():
    return pipeline_of(planted(shuffled(120), {"Pz": 3}), permutations=0, combine="C3+C4")


@pytest.fixture(scope="module")
def table(pipeline):
    return statistics_of(pipeline)


@pytest.fixture
def three(table):
    return [table.column("waveform")[name] for name in ("Pz", "C3", "C4")]


def test_the_channel_with_the_effect_stands_apart(three):
    pairs = compare_pairs(three)
    assert all(pair.significant and pair.ci_low > 0 for pair in pairs[:2])
    assert pairs[0].difference == pytest.approx(three[0].auc - three[1].auc)
    assert min(pair.p_holm for pair in pairs) == pytest.approx(3 * min(pair.p for pair in pairs))
    (back,) = compare_pairs(three[1::-1])
    assert (back.ci_low, back.p) == pytest.approx((-pairs[0].ci_high, pairs[0].p))


def test_other_settings_pair_if_the_folds_are_the_same(pipeline, three):
    late = table_of(pipeline.but(tmin=0.5, tmax=0.9)).column("waveform")["Pz"]
    assert compare_pairs([three[0], late])[0].significant
    names = chosen_pairs_table([three[0], late], ["early", "late"]).frame()[["name_a", "name_b"]]
    assert names.to_numpy().tolist() == [["early", "late"]]
    fewer = table_of(pipeline.but(folds=5)).column("waveform")["Pz"]
    assert not same_folds(three[0], fewer)
    with pytest.raises(InputError, match="same trials and folds"):
        compare_pairs([three[0], fewer])
    with pytest.raises(InputError, match="Choose 2 to"):
        compare_pairs(three[:1])


def test_the_usual_family_differs_in_one_respect_and_holds_no_single_channel(table):
    frame = pairs_table(table).frame()
    assert len(frame) == 3 * 10 + 5 * 3
    rows = {*frame.channels_a, *frame.channels_b}
    assert rows == {"combined", "all", "all decorrelated", "C3+C4", "best channel"}
    assert ((frame.channels_a == frame.channels_b) != (frame.features_a == frame.features_b)).all()
    assert np.allclose(frame.difference, frame.auc_a - frame.auc_b)


def test_a_finding_and_the_table_give_one_corrected_p(table):
    frame = pairs_table(table).frame()
    kinds = frame[frame.family == "waveform against spectrum"].p_holm.item()
    for features in table.features:
        _, combining, rivals, *_ = table.findings_on(features).lines
        own = frame[frame.family.str.startswith("combined") & (frame.features_a == features)]
        assert (own.channels_a.item(), own.channels_b.item()) == ("combined", "best channel")
        assert f"({p_text(own.p_holm.item())})" in combining
        assert f"({p_text(kinds)})" in rivals


def test_a_confounded_design_has_differences_but_no_tests():
    table = statistics_of(pipeline_of(planted(np.arange(40) // 20), features="spectrum"))
    frame = pairs_table(table).frame()
    assert frame.difference.notna().all()
    assert frame[["ci_low", "p", "p_holm"]].isna().all(axis=None)
    assert (
        "confounded"
        in matrix_figure([Shown(r, r.row.name, "ink", "") for r in table.results]).caption
    )


def test_the_figures_show_the_numbers(three):
    shown = [Shown(result, result.row.name, "ink", "") for result in three]
    folds, matrix = fold_by_fold_figure(shown[:2]), matrix_figure(shown)
    points = [mark.y for mark in folds.plots[0].marks if isinstance(mark, Points)]
    assert np.array_equal(points, [result.fold_auc for result in three[:2]])
    (texts,) = (mark for mark in matrix.plots[0].marks if isinstance(mark, Texts))
    assert matrix.plots[0].y.ticks[texts.y[1]][1].startswith("C4")
    assert texts.texts[1].startswith(f"−{three[0].auc - three[2].auc:.2f}")
    assert "Holm" in matrix.caption
