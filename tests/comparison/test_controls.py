import mne
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eegclass
from benchmarks.artefacts import NAMED_BY, experiment
from eegclass import work
from eegclass.comparison import Control, combined
from eegclass.comparison.controls import classified
from eegclass.comparison.result_table import corrected
from eegclass.comparison.steps import full_comparison
from eegclass.output.methods import methods_text
from tests.statistics.designs import pooled_by_hand


def decoding(pipeline):
    found = classified(pipeline.control_features(), pipeline.design)
    return {control.name for control in found if control.decodes}


@pytest.mark.parametrize("kind", [kind for kind, control in NAMED_BY.items() if control])
def test_a_planted_artefact_is_named(kind):
    found = [decoding(experiment(kind, seed)) for seed in range(5)]
    assert sum(NAMED_BY[kind] in names for names in found) >= 4


def test_the_fast_part_of_blinks_is_named_in_a_band_without_slow_waves():
    random, rate = np.random.default_rng(0), 128
    names = ["Fp1", "Fp2", "F7", "F8", "F3", "F4", "Fz", "C3", "Cz", "C4", "Pz", "Oz"]
    label, onset = random.permutation(60) % 2, 2 + 3.0 * np.arange(60)
    signal = random.normal(0, 5, (len(names), 185 * rate))
    blink = np.outer([1, 1, 0.4, 0.4, 0.3, 0.3, 0.3], 100 * np.hanning(16))
    for start in np.repeat(onset[label == 1], 2) + random.uniform(0.1, 1.7, 60):
        signal[:7, int(start * rate) :][:, :16] += blink
    raw = mne.io.RawArray(signal * 1e-6, mne.create_info(names, rate, "eeg"), verbose="error")
    raw.set_annotations(mne.Annotations(onset, 0, np.array(["a", "b"])[label]))
    options = {"tmin": 0, "tmax": 2, "band": (8, 30), "features": "spectrum", "permutations": 0}
    controls = eegclass.compare(raw, classes=("a", "b"), **options).controls
    assert controls.set_index("control").auc["eyes"] > 0.9


def test_noise_seldom_raises_an_alarm():
    assert sum(bool(decoding(experiment("nothing", seed))) for seed in range(20)) <= 3


@pytest.mark.parametrize("kind", ["parietal wave", "frontal wave"])
def test_a_wave_of_the_brain_is_not_explained_away(kind):
    each = [experiment(kind, seed) for seed in range(5)]
    kept = np.mean([combined.auc(pipeline) for pipeline in each])
    removed = np.mean([combined.auc(pipeline.with_eyes_removed()) for pipeline in each])
    assert removed > kept - 0.03 > 0.6
    assert sum("eyes" in decoding(pipeline) for pipeline in each) <= 1


def test_a_control_is_scikit_learns_model_on_the_tables_folds():
    pipeline = experiment("muscle", 0)
    values, folds = pipeline.control_features()["muscle"], pipeline.design.folds
    X, y = np.hstack(values), pipeline.design.trials.label
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / min(X.shape), tol=1e-8))
    masks = zip(folds.train, folds.test, strict=True)
    scores = np.concatenate([model.fit(X[a], y[a]).decision_function(X[b]) for a, b in masks])
    (control,) = classified({"muscle": values}, pipeline.design)
    assert control.auc == pytest.approx(
        pooled_by_hand(y[folds.trial], scores, folds.fold), abs=2e-3
    )


def test_only_the_controls_that_ran_count_in_the_correction():
    found = corrected([Control("a", p=0.02), Control("b", not_run="why"), Control("c", p=0.3)])
    assert [each.p_holm for each in found] == [0.04, None, 0.3]
    assert [each.decodes for each in found] == [True, False, False]


def test_the_findings_and_the_methods_name_the_eyes_and_what_is_left():
    pipeline = experiment("blinks", 0, permutations=0)
    table = work.last(full_comparison(pipeline))
    eyes = table.controls[0]
    without = work.last(full_comparison(pipeline.but(eyes="regress")))
    assert eyes.auc_without == without.headline().auc < table.headline().auc
    assert without.controls[0].auc == eyes.auc
    assert (
        table.findings_on("both")
        .warnings[0]
        .startswith(
            f"Eye movements alone reach {eyes.auc:.2f}. With them removed, the combined model "
            f"reaches {eyes.auc_without:.2f}."
        )
    )
    assert '"eyes", on the waveform' in methods_text(table)


def test_a_flicker_above_30_hz_is_no_muscle():
    random = np.random.default_rng(0)
    X, y = random.standard_normal((60, 4, 512)), random.permutation(np.arange(60) % 2)
    X[y == 1] += 0.5 * np.sin(2 * np.pi * 36 * np.arange(512) / 256)
    result = eegclass.compare(X, labels=y, rate=256, permutations=0)
    controls = result.controls.set_index("control")
    assert result.cell("combined").auc > 0.95 and controls.p["muscle"] > 0.05
    assert "no signal before the event" in controls.not_run["before"]
    assert "Controls not run: eyes" in result.findings[-1]


def test_physionet_names_the_eyes_in_the_files(data, tmp_path):
    files = [data / "physionet" / f"S007R{run:02}.edf" for run in (4, 8, 12)]
    options = {"channels": ["C3", "C4"], "permutations": 0}
    result = eegclass.compare(files, ["T1", "T2"], out=tmp_path, **options)
    written = pd.read_csv(tmp_path / "controls.csv")
    assert list(written.columns[:5]) == ["control", "auc", "ci_low", "ci_high", "p"]
    assert written.auc[0] == pytest.approx(result.controls.auc[0]) and written.auc[0] > 0.85
    assert any(line.startswith("Eye movements alone") for line in result.findings)


def test_a_headband_cannot_tell_the_eyes_from_the_brain(data):
    result = eegclass.compare(data / "muse" / "n170" / "run1.csv", permutations=0)
    assert "headband" in result.findings[-1]


def test_a_group_pools_its_participants_by_stouffers_method(data):
    options = {"runs": [4, 8], "channels": ["C3"], "permutations": 0}
    study = eegclass.study(data / "physionet", ["T1", "T2"], jobs=1, store=False, **options)
    each = [outcome.controls[0] for outcome in study._table.outcomes]
    pooled = stats.combine_pvalues([control.p for control in each], "stouffer").pvalue
    assert study.controls.p[0] == pytest.approx(pooled)
    assert study.controls.auc[0] == pytest.approx(np.mean([control.auc for control in each]))
    assert any("With them removed" in line for line in study.findings)
