"""Averages, spectra and time × frequency, against MNE, SciPy and planted effects."""

from dataclasses import replace

import mne
import numpy as np
import pytest
from scipy import signal as scipy_signal
from scipy import stats

from eegclass import work
from eegclass.comparison import Cache, Pipeline
from eegclass.comparison.steps import full_comparison
from eegclass.errors import InputError
from eegclass.questions import QUESTIONS
from eegclass.questions.answer import Focus
from eegclass.questions.class_means import class_averages
from eegclass.questions.time_maps import best_moment, when_sentence
from eegclass.questions.wavelets import Wavelets, cycles, half_length
from tests.trials.building import NAMES, alternating, cut, noise, recording, request

EVENTS = alternating(60, first=3, step=2.5)


def planted(wave=None, seed=0):
    """`wave` is a function of the seconds after each B, and is added to C4."""
    signal = noise(seconds=155, seed=seed)
    for onset, name, _ in EVENTS if wave else ():
        if name == "B":
            signal[2, round(100 * onset) :][:200] += wave(np.arange(200) / 100)
    return signal


def bump(time):
    return 40 * np.exp(-0.5 * ((time - 0.4) / 0.04) ** 2)


def burst(centre):
    random = np.random.default_rng(1)

    def wave(time):
        envelope = np.cos(np.pi * np.clip((time - centre) / 0.3, -0.5, 0.5)) ** 2
        return 25 * envelope * np.sin(2 * np.pi * (20 * time + random.random()))

    return wave


def pipeline_on(signal, events=EVENTS, **settings):
    wanted = request(**{"permutations": 39, **settings})
    return Pipeline(wanted, Cache(1 << 28), [recording(signal, events)])


def focus_on(signal, rows=("C4",), **settings):
    pipeline = pipeline_on(signal, **settings)
    return Focus.on(work.last(full_comparison(pipeline)), pipeline, rows)


def ask(name, focus):
    return QUESTIONS[name].last_answer(focus)


def mne_epochs(signal, tmin):
    raw = mne.io.RawArray(signal, mne.create_info(list(NAMES), 100, "eeg"), verbose="error")
    events = np.array([(round(100 * at), 0, 1 + (name == "B")) for at, name, _ in EVENTS])
    return mne.Epochs(raw, events, {"A": 1, "B": 2}, tmin, 0.79, None, verbose="error")


@pytest.fixture(scope="module")
def with_bump():
    return focus_on(planted(bump), filter=False)


def test_averages_equal_those_of_mne_and_differences_have_welchs_interval(with_bump):
    answer, epochs = ask("evoked", with_bump), mne_epochs(planted(bump), -0.2)
    found = answer.arrays["amplitude"]
    np.testing.assert_allclose(found.dimensions[2].labels, epochs.times, atol=1e-9)
    expected = np.stack([epochs[name].average().data for name in "AB"], 1)
    np.testing.assert_allclose(found.values, expected, atol=1e-3)
    a, b = (epochs[name].get_data(verbose="error") for name in "AB")
    interval = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    differences = answer.tables[1].frame()
    np.testing.assert_allclose(differences.ci_low, interval.low.ravel(), atol=1e-3)
    np.testing.assert_allclose(differences.ci_high, interval.high.ravel(), atol=1e-3)


def test_spectra_equal_those_of_scipy(with_bump):
    found = ask("spectra", with_bump).arrays["power"]
    frequencies = np.array(found.dimensions[2].labels)
    trials = mne_epochs(planted(bump), 0)["B"].get_data(verbose="error")
    power = scipy_signal.welch(trials, 100, nperseg=round(100 / frequencies[0]))[1]
    np.testing.assert_allclose(found.values[:, 1], 10 * np.log10(power[..., 1:]).mean(0), atol=0.01)


def test_the_averages_count_the_trials_that_they_leave_out():
    pipeline = pipeline_on(planted(), [(0.1, "A", 0), *EVENTS], permutations=0)
    focus = Focus.on(work.last(full_comparison(pipeline)), pipeline, ["C4"])
    assert "leave out 1 trial " in ask("evoked", focus).figures[0].caption


def test_the_sentence_and_the_maps_name_a_planted_moment(with_bump):
    moment = best_moment(with_bump.pipeline)
    assert "at C4" in moment.sentence and moment.seconds == pytest.approx(0.4, abs=0.04)
    answer = ask("butterfly", with_bump)
    assert answer.text == when_sentence(with_bump.pipeline) and "at C4" in answer.text
    assert "cut again" in answer.method and "formed clusters" in answer.method
    for shown, expected in (answer, bump(moment.seconds)), (answer.at(0.1, 0), 0):
        values = shown.tables[1].frame().set_index(["class", "channel"]).amplitude
        assert values["B − A", "C4"] == pytest.approx(expected, abs=7)


def test_a_moment_can_be_chosen(with_bump):
    assert ask("butterfly", replace(with_bump, moment=0.25)).text == "The maps show 250 ms."
    with pytest.raises(InputError, match="Give --moment in seconds"):
        ask("butterfly", replace(with_bump, moment=250))


def test_noise_has_no_moment():
    focus = focus_on(planted())
    assert when_sentence(focus.pipeline) == ask("evoked", focus).text == ""
    assert "No test supports it" in ask("butterfly", focus).text


def test_pieces_of_long_events_have_spectra_and_no_moment():
    pipeline = pipeline_on(planted(), alternating(10, first=1, step=15, duration=14))
    assert best_moment(pipeline) is None
    assert class_averages(pipeline, "C4").plots[0].x.label == "Frequency (Hz)"


def test_wavelet_power_equals_that_of_mne_but_for_the_scale():
    trials = cut(recording(planted(), EVENTS), filter=False, tmax=2.4)
    frequencies = np.array([6.0, 10, 30])
    wavelets = Wavelets.over(trials, frequencies, 40)
    ours = 10 ** (wavelets.decibels(trials.data[0])[..., 15:25] / 10)
    theirs = mne.time_frequency.tfr_array_morlet(
        trials.data[0][:, None], 100, frequencies, list(map(cycles, frequencies)), output="power"
    )[:, 0][..., wavelets.samples[15:25]]
    for row in range(3):
        assert np.corrcoef(ours[:, row].ravel(), theirs[:, row].ravel())[0, 1] > 0.999


def test_a_sine_on_a_large_offset_has_its_own_power():
    trials = cut(recording(planted(), EVENTS), filter=False)
    sine = (60_000 + 10 * np.sin(2 * np.pi * 20 * trials.times[None])).astype(np.float32)
    wavelets = Wavelets.over(trials, np.array([20.0]), 40)
    found = wavelets.decibels(sine)[0]
    np.testing.assert_allclose(found[wavelets.inside], 10 * np.log10(50), atol=0.05)
    assert wavelets.times[wavelets.inside[0]].max() + half_length(20) <= trials.tmax


def test_both_maps_find_a_burst_that_is_not_locked_in_phase():
    focus = focus_on(planted(burst(0.4)), rows=("C4", "C3"))
    power = ask("time-frequency", focus).arrays["power"]
    gain = power.values[0, 1] - power.values[0, 0]
    row, column = np.unravel_index(np.nanargmax(gain), gain.shape)
    _, _, frequency, time = power.labels_at((0, 0, row, column))
    assert frequency == pytest.approx(20, abs=3) and time == pytest.approx(0.4, abs=0.06)
    assert abs(np.nanmean(power.values[0, 0])) < 0.5  # class A stays at its baseline
    cells = ask("time-frequency-auc", focus).tables[0].frame()
    found = cells[cells.p_cluster <= 0.05]
    assert set(found.channel) == {"C4"} and found.auc.max() > 0.95
    assert found.frequency.mean() == pytest.approx(20, abs=3)
    elsewhere = ask("time-frequency-auc", replace(focus, rows=focus.rows[1:]))
    assert elsewhere.text.endswith("most widely at C4.")


@pytest.mark.parametrize("name", ["evoked", "time-frequency", "time-frequency-auc"])
def test_no_value_sees_more_than_50_ms_past_its_trial(name):
    later = planted(lambda time: 500 * (time >= 0.85) * (time < 1.3) * np.sin(100 * time))
    # A high-pass would carry the change on into the next trial.
    found = [ask(name, focus_on(each, permutations=0, band=(0, 40))) for each in (later, planted())]
    first, second = (next(iter(answer.arrays.values())).values for answer in found)
    np.testing.assert_allclose(first, second, atol=0.005)


def test_a_trial_too_short_for_wavelets_is_refused():
    with pytest.raises(InputError, match="No wavelets"):
        ask("time-frequency", focus_on(planted(), tmax=0.15, permutations=0))
