"""Every question for a group."""

from dataclasses import replace

import mne
import numpy as np
import pytest

import eegclass
from eegclass.cli import main
from eegclass.errors import InputError
from eegclass.plotting.printing.drawing import figure_bytes
from eegclass.questions import QUESTIONS
from eegclass.questions.arrays import Dimension, Labelled, side_by_side
from eegclass.studies import Store, Workers, asking, workers_for
from eegclass.studies.asking import ask_group, require_answerable
from eegclass.work import last
from tests.studies.dask_cluster import local_cluster
from tests.studies.people import planned, studied

OPTIONS = {"classes": ["A", "B"], "features": "waveform", "tmax": 0.6}


def person(folder, number, size, trials=30, rate=100, names=("C3", "Cz", "C4"), length=0.6):
    """White noise of 10 µV. Class B has a wave in Cz from 0.3 to 0.4 s."""
    random = np.random.default_rng(number)
    signal = random.normal(0, 10, (len(names), round((trials + 4) * rate)))
    labels, onsets = random.permutation(trials) % 2, 2.0 + np.arange(trials)
    for onset in onsets[labels == 1]:
        signal[1, round((onset + 0.3) * rate) : round((onset + 0.4) * rate)] += size
    raw = mne.io.RawArray(signal * 1e-6, mne.create_info(list(names), rate, "eeg"), verbose=False)
    raw.set_annotations(mne.Annotations(onsets, length, np.array(["A", "B"])[labels]))
    raw.save(path := folder / f"S{number:02}_raw.fif", verbose="error")
    return path


def asked(study, name, store=None, workers=None, **focus):
    return last(ask_group(study, name, workers or Workers(1), Store(store), **focus))


def quickly_studied(folder):
    """Asking needs nobody's table, so the first participant's stands in for everyone's."""
    plan = planned(folder, **OPTIONS)
    first = studied(plan.participants[0].request.files[0], **OPTIONS)
    subjects = tuple(participant.subject for participant in plan.participants)
    outcomes = tuple(replace(first.outcomes[0], subject=subject) for subject in subjects)
    return replace(first, plan=plan, subjects=subjects, outcomes=outcomes)


def tables_of(answer):
    return {table.name: table.frame() for table in answer.tables}


def starts(times):
    return times.str.split().str[0].astype(float)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alike")
    for number in range(1, 7):
        person(folder, number, 15)
    return folder


@pytest.fixture(scope="module")
def alike(folder):
    return quickly_studied(folder)


@pytest.fixture(scope="module")
def unlike(tmp_path_factory):
    """They differ in their rate, their channels and the length of their trials."""
    folder = tmp_path_factory.mktemp("unlike")
    person(folder, 1, 20, rate=160, length=0.7)
    person(folder, 2, 20, names=("C3", "Cz"), trials=20)
    return studied(folder, classes=["A", "B"], features="both", tmin=0)


def test_a_wave_is_found_at_its_time_in_a_group_of_weak_members(tmp_path):
    files = [person(tmp_path, number, 3) for number in range(1, 61)]
    course = tables_of(asked(quickly_studied(tmp_path), "time-course", rows=["Cz"]))
    table = course["time-course"]
    found = starts(table.time[table.p_cluster <= 0.05])
    assert len(found) >= 3 and found.between(0.29, 0.43).all()
    own = (eegclass.compare(file, **OPTIONS, folds=3, permutations=99) for file in files[:8])
    assert sum((each.ask("time-course", "Cz").table.p_cluster <= 0.05).any() for each in own) <= 2


def test_the_group_holds_the_mean_of_what_each_person_gets_alone(folder, alike):
    quick = OPTIONS | {"folds": 3, "permutations": 0}
    own = [eegclass.compare(file, **quick) for file in sorted(folder.glob("*.fif"))]
    for name, column in ("channel-time", "auc"), ("relevance", "correlation"), ("search", "auc"):
        expected = [each.ask(name).table[column] for each in own]
        table = asked(alike, name).tables[0].frame()
        assert list(table[column]) == pytest.approx(list(np.mean(expected, 0)), abs=1e-6)
    assert list(table.sd) == pytest.approx(list(np.std(expected, 0, ddof=1)))


@pytest.mark.parametrize("name", [name for name in QUESTIONS if name != "equation"])
def test_a_question_gives_the_group_the_files_and_columns_of_a_recording(unlike, name, monkeypatch):
    few = dict.fromkeys(("logistic", "lda"))
    monkeypatch.setattr("eegclass.questions.classifiers.CLASSIFIERS", few)
    request = unlike.plan.participants[1].request
    one = eegclass.compare(request.files, ["A", "B"], tmin=0, folds=3, permutations=0).ask(name)
    answer = asked(unlike, name)
    assert not answer.left_out and answer.figures[0].name == name
    assert b"<svg" in figure_bytes(answer.figures[-1], "svg")
    tables = tables_of(answer)
    for file, table in one.tables.items():
        if file != "probabilities":  # of single trials
            assert [c for c in tables[file].columns if c in table.columns] == list(table.columns)


def test_people_who_differ_meet_on_the_coarsest_grid_that_all_cover(unlike):
    answer = asked(unlike, "channel-time")
    table, each = tables_of(answer).values()
    assert list(starts(table.time[:30])) == pytest.approx(list(np.arange(30) * 0.02))
    assert set(each.subject[each.channels == "C4"]) == {"S01"}
    for _, own in each[each.channels == "Cz"].groupby("subject"):
        assert starts(own.time[own.auc > 0.8]).between(0.27, 0.45).all() and own.auc.max() > 0.9
    assert "coarsest" in answer.figures[0].caption and "too few" in answer.figures[0].caption
    assert table.p_cluster.isna().all()
    assert answer.at(0.1, 0).figures[1].plots[0].title == "C3"


def test_bins_are_averaged_by_their_overlap_and_gaps_stay():
    fine = Dimension("time", tuple("abcdef"), edges=(0, 1, 2, 3, 4, 5, 6))
    coarse = Dimension("time", tuple("xyz"), edges=(0, 1.5, 4, 6))
    arrays = {
        "fine": Labelled(np.array([3, 6, 1, 1, np.nan, np.nan]), (fine,)),
        "coarse": Labelled(np.array([7.0, 8, 9]), (coarse,)),
    }
    both = side_by_side(arrays)[0]
    assert both.dimensions[1] == coarse
    assert both.values == pytest.approx(np.array([[4, 2, np.nan], [7, 8, 9]]), nan_ok=True)


def test_whoever_lacks_the_row_is_named_and_an_unknown_row_is_refused(unlike):
    answer = asked(unlike, "time-course", rows=["c4"])
    assert set(answer.tables[1].frame().subject) == {"S01"}
    assert "S02" in answer.left_out[0] and answer.left_out[0] in answer.figures[0].caption
    with pytest.raises(InputError, match="Oz"):
        asked(unlike, "time-course", rows=["Oz"])


def test_classifiers_are_paired_within_participants(alike, monkeypatch):
    from scipy import stats

    few = dict.fromkeys(["logistic", "tree"])
    monkeypatch.setattr("eegclass.questions.classifiers.CLASSIFIERS", few)
    table, each = tables_of(asked(alike, "classifiers")).values()
    aucs = each.pivot(index="subject", columns="classifier", values="auc")
    gains = (aucs.tree - aucs.logistic).to_numpy()
    expected = stats.permutation_test([gains], np.mean, permutation_type="samples").pvalue
    assert (table.difference[1], table.p[1]) == pytest.approx((gains.mean(), expected))


def test_asking_resumes_from_the_store_and_notices_a_changed_question(alike, tmp_path, monkeypatch):
    first = asked(alike, "channel-time", tmp_path)
    asked(alike, "time-course", tmp_path, rows=["Cz"])
    next(iter(sorted(tmp_path.glob("*.npz"), key=lambda path: path.stat().st_mtime_ns))).unlink()
    calls, contribute = [], asking.contribute
    monkeypatch.setattr(asking, "contribute", lambda *both: calls.append(1) or contribute(*both))
    again = asked(alike, "channel-time", tmp_path)
    assert len(calls) == 1
    assert [table.csv() for table in again.tables] == [table.csv() for table in first.tables]
    assert again.method == first.method
    asked(alike, "time-course", tmp_path, rows=["C3"])
    assert len(calls) == 7


def test_processes_and_dask_give_what_threads_do(alike):
    expected = asked(alike, "channel-time").tables[0].csv()
    assert asked(alike, "channel-time", workers=workers_for(1)).tables[0].csv() == expected
    with local_cluster(n_workers=1, processes=False, protocol="tcp://") as cluster:
        workers = workers_for(scheduler=cluster.scheduler_address)
        assert asked(alike, "channel-time", workers=workers).tables[0].csv() == expected


def test_null_studies_seldom_have_a_cluster(tmp_path):
    """Groups are drawn from 60 people without an effect. benchmarks/ has the longer version."""
    from eegclass.statistics.clusters import group_clusters, in_sequence

    for number in range(1, 61):
        person(tmp_path, number, 0, trials=20, names=("C3", "Cz"))
    each = asked(quickly_studied(tmp_path), "time-course").tables[1].frame()
    courses, random = each.auc.to_numpy().reshape(60, -1) - 0.5, np.random.default_rng(0)
    groups = (random.choice(courses, 6, replace=False) for _ in range(100))
    assert sum(group_clusters(g, [in_sequence(30)], 0).significant.any() for g in groups) <= 10


def test_other_designs_and_the_equation_are_refused(folder, alike):
    with pytest.raises(InputError, match="design within"):
        require_answerable(planned(folder, {"design": "across"}, **OPTIONS), ["search"])
    with pytest.raises(InputError, match="no group version"):
        asked(alike, "equation")


def test_one_command_gives_figures_tables_and_methods(folder, tmp_path, capsys):
    common = f"study {folder} --classes A B --features waveform --permutations 0 --jobs 1".split()
    out = tmp_path / "paper"
    assert (
        main([*common, "--ask", "time-course", "--rows", "Cz", "--report", "--out", str(out)]) == 0
    )
    assert (out / "time-course.svg").exists()
    assert (
        (out / "time-course.csv")
        .read_text("utf-8")
        .startswith("channels,time,auc,sd,cluster,p_cluster\nCz,")
    )
    report = (out / "report.html").read_text("utf-8")
    assert "each time bin of 20 ms" in report and "63 sign flips of participants" in report
    refused = tmp_path / "refused"
    assert main([*common, "--design", "across", "--ask", "search", "--out", str(refused)]) != 0
    assert "design within" in capsys.readouterr().err and not refused.exists()


def test_a_grand_average_has_the_planted_wave_in_its_cluster(alike):
    table = tables_of(asked(alike, "evoked"))["difference-waves"]
    found = table[table.p_cluster <= 0.05]
    assert (found.channel == "Cz").mean() > 0.75  # a neighbour may join the cluster by luck
    assert set(np.arange(31, 39)) <= set((100 * found.time[found.channel == "Cz"]).round())
    titles = [plot.title for plot in asked(alike, "spectra", rows=["C4+Cz"]).figures[0].plots]
    assert titles == ["Cz", "C4"]
    peak = table[(table.channel == "Cz") & table.time.between(0.31, 0.38)]
    assert 10 < peak.difference.mean() < 16  # the high-pass takes a little of its 15 µV


def test_channels_that_were_picked_for_their_aucs_are_not_tested(tmp_path):
    for number in range(1, 6):
        person(tmp_path, number, 0, trials=12, names=("C3", "Cz", "C4", "Pz", "Fz"))
    study = quickly_studied(tmp_path)
    assert "picked" in asked(study, "time-frequency").figures[0].caption
    assert "31 sign flips" in asked(study, "time-frequency", rows=["Cz"]).figures[0].caption
