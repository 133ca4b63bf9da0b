"""Rules within the text of a class."""

from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest

import eegclass
from eegclass.comparison import Cache
from eegclass.errors import InputError
from eegclass.project.visiting import classes_for
from eegclass.recordings import open_recording
from eegclass.recordings.events import field_values, make_events
from eegclass.settings import Request
from eegclass.trials.classes import resolve_classes
from eegclass.trials.picking import pick, with_rules, with_saved_rules
from eegclass.trials.rules import IS_NOT, Condition, Neighbour, Rule, as_list, parse_rule
from eegclass.trials.suggesting import likely_classes
from tests.trials.building import NAMES, alternating, cut, epochs, noise, recording


def in_turn(*names, **more):
    """One event a second, from 0."""
    return recording(events=list(enumerate(names)), **more)


def with_fields(source, **fields):
    sample = source.events.sample
    return replace(source, field_events={k: make_events(sample, 0, v) for k, v in fields.items()})


def rows(source, spec):
    return np.flatnonzero(pick([source], spec).chosen[0]).tolist()


TASK = with_fields(
    in_turn("go", "hit", "go", "beep", "hit", "go", "go", "hit", "stop"),
    rt=[0.3, None, 0.9, None, None, None, 0.5, None, 0.2],
    hand=["left", None, "right", None, None, "left", "both", None, "left"],
)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("?o", [0, 2, 5, 6]),
        ("B*,stop", [3, 8]),
        ("go where hand is left", [0, 5]),
        ("x=go,stop where HAND is left,both", [0, 5, 6, 8]),
        ("* where hand is not left", [2, 6]),
        ("go where rt is below 0.5", [0]),
        ("go where rt is at most 0.5", [0, 6]),
        ("go where rt is above 0.5", [2]),
        ("go where rt is at least 0.5 and hand is not right", [6]),
        ("go followed by hit", [0, 6]),
        ("go followed by hit within 2 s", [0, 2, 6]),  # the hit at 7 belongs to the go at 6
        ("go followed by hit within 1999 ms", [0, 2, 6]),  # within half a sample
        ("go followed by hit within 1.9", [0, 6]),
        ("go not followed by hit within 2 s", [5]),
        ("go after hit", [2, 5]),
        ("after error=go not after hit and followed by hit", [0, 6]),
        ("go after hit=go after hit until hit", [2]),
        ("go until hit", [0, 2, 6]),
    ],
)
def test_what_a_rule_picks(spec, expected):
    assert rows(TASK, spec) == expected


def test_compound_markers_by_pattern_and_by_part():
    source = in_turn("switch,3,1,2", "switch,3,0,1", "switch,4,1,2", "1", "cond=1", "cond=2")
    assert rows(source, "switch,*,1,*") == rows(source, "* where part 3 is 1") == [0, 2]
    assert rows(source, "switch,3,0,1 after switch,3,1,2") == [1]
    assert rows(source, "cond=1 followed by cond=2") == [4]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("og after hit", 'no event "og". Its events are beep'),
        ("go not after hti", 'no event "hti"'),
        ("go where hnad is left", 'no event field "hnad"'),
        ("go where hand is not lfet", 'whose hand is "lfet". The values are both'),
        ("go where rt is below fast", "takes a number"),
        ("go where hand=stop", "Write it in words"),
        ("x=go where rt < 1", "Write it in words"),
        ("go within 2 s", "out of place"),
        ("go after hit within soon", "takes a time"),
        ("go after", "Something must follow"),
        ("stop after go", 'no event that fits "stop after go"'),
        ("* after go", "share 2 events"),
    ],
)
def test_a_faulty_rule_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        with_rules([TASK], [spec, "hit"])


def test_texts_that_were_lists_of_events_keep_their_meaning():
    source = in_turn("a*", "ab", "go after rest", "go", "rest", "k where v is 1", "x/l", "x/r")
    for spec in "a*", "go after rest", "n=go after rest,ab", "k where v is 1", "x", "rest after=go":
        ruled = with_rules([source], [spec])
        assert ruled[0].events.name == source.events.name
        members = resolve_classes([source], [spec], None)[1]
        assert [source.events.name[row] for row in rows(source, spec)] == sorted(
            members, key=source.events.name.index
        )


def test_any_names_survive_being_written_into_a_rule():
    random = np.random.default_rng(0)
    words = ["a", "b", " after ", " and ", " is ", "not ", ",", "=", '"', "*", "until", "/", "1"]
    for _ in range(300):
        names = [f"{'xyz'[n]}{''.join(random.choice(words, 3))}".strip() for n in range(3)]
        x, y, z = names = [
            name[:: random.choice([1, -1])].strip() if "x" in name else name for name in names
        ]
        source = with_fields(in_turn(x, y, z, y, x, z), **{z: [y, y, x, x, y, y]})
        rule = Rule(
            as_list([y, z]),
            (Condition(z, IS_NOT, as_list([x])),),
            (Neighbour("after", as_list([x])),),
        )
        assert parse_rule(rule.text) == rule
        for spec in rule.text, rule.named("mine"):
            assert rows(source, spec) == [1, 5], names
            assert len(resolve_classes(with_rules([source], [spec]), [spec], None)[1]) == 1


def test_neighbours_are_not_sought_across_a_break():
    assert rows(in_turn("a", "b", "a", "b", breaks=(250,)), "b after a") == [1]
    in_epochs = epochs(noise(), 1000, 100)
    assert rows(in_epochs, "B after A") == [1, 3, 5]
    with pytest.raises(InputError, match="cut into epochs"):
        rows(in_epochs, "B after A within 20 s")


def test_events_on_one_sample_never_take_each_others_values():
    events = make_events([1, 1, 2, 2, 3, 3, 3], 0, "abababc")
    field = make_events([1, 1, 2, 3, 3], 0, "vwxyz")
    assert field_values(events, field) == ["v", "w", "x", "x", "", "", ""]


def test_labels_before_a_start_marker_give_trials_from_start_to_end():
    events = []
    for onset, name, _ in alternating(12, first=1, step=4.5):
        events += [(onset, name), (onset + 0.5, "trial start"), (onset + 3.5, "trial end")]
    source = recording(events=events)
    trials = cut(source, classes=likely_classes([source]))
    assert trials.classes == ("after A", "after B") and trials.duration == 3
    assert trials.onset.tolist() == [1.5 + 4.5 * n for n in range(12)]
    assert trials.label.tolist() == [0, 1] * 6


def test_a_stimulus_before_other_markers_stays_the_trial():
    assert likely_classes([in_turn(*["A", "offset", "iti", "B", "offset", "iti"] * 6)]) == (
        "A",
        "B",
    )


def test_a_pair_that_takes_turns_is_preferred():
    assert likely_classes([in_turn(*["c1"] * 6, *["c2", "c3"] * 6)]) == ("c2", "c3")


def test_saved_rules_pass_over_what_a_recording_lacks():
    texts = ["go not followed by miss", "switch,*,1,*", "gone after", "stop where colour is red"]
    names = with_saved_rules([TASK], texts)[0].events.name
    assert names.count(texts[0]) == 4 and set(names) == {texts[0], "hit", "beep", "stop"}


def test_rules_pick_what_a_query_of_mne_picks():
    random = np.random.default_rng(0)
    metadata = pd.DataFrame({"rt": random.random(60), "word": random.choice(["cat", "dog"], 60)})
    info = mne.create_info(list(NAMES), 100, "eeg")
    data = mne.EpochsArray(
        1e-5 * random.normal(size=(60, 4, 80)), info, metadata=metadata, verbose=False
    )
    classes = {
        "fast": "* where rt is below 0.4 and word is cat",
        "slow": "* where rt is at least 0.4",
    }
    trials = eegclass.compare(data, classes, permutations=0).scores
    for name, query in ("fast", "rt < 0.4 and word == 'cat'"), ("slow", "rt >= 0.4"):
        onsets = trials[trials["class"] == name].onset.drop_duplicates().sort_values()
        assert np.rint(onsets / 0.8).tolist() == data[query].selection.tolist()


def write_session(path, seed, codes="AB", step=1.5, every=2):
    """Each label comes 0.25 s before a "go", and each `every`th trial has a wave at C4."""
    signal, onsets = noise(seconds=40 * step + 5, seed=seed), 1 + step * np.arange(40)
    names = [codes[number % every == 0] for number in range(40)]
    for onset in onsets[::every]:
        signal[2, round(100 * onset) + 50 :][:20] += 40
    raw = mne.io.RawArray(1e-6 * signal, mne.create_info(list(NAMES), 100, "eeg"), verbose=False)
    raw.set_annotations(mne.Annotations([*onsets, *onsets + 0.25], 0, names + ["go"] * 40))
    path.parent.mkdir(exist_ok=True)
    raw.save(path, verbose=False)
    return path


def test_the_same_rules_serve_settings_saved_models_and_studies(tmp_path):
    first, second = (write_session(tmp_path / "data" / f"S{n}_raw.fif", n) for n in (1, 2))
    classes = "a=go after A", "go after B"
    result = eegclass.compare(first, classes, permutations=0, out=tmp_path / "out")
    again = eegclass.compare(first, settings=tmp_path / "out" / "settings.toml")
    assert again.frame("trials").equals(result.frame("trials"))

    result.save_model(tmp_path / "model.json", "C4", "waveform")
    scored = eegclass.apply(tmp_path / "model.json", second).table
    assert scored["class"].tolist() == ["go after B", "a"] * 20
    assert (scored["predicted"] == scored["class"]).mean() > 0.9
    assert len(eegclass.apply(tmp_path / "model.json", second, at="go after A").table) == 20

    study = eegclass.study(tmp_path / "data", classes, permutations=0, jobs=1)
    assert study.table.auc.max() > 0.95


@pytest.mark.parametrize(
    ("other", "design", "carried"),
    [
        ("S1R1_raw.fif", None, True),
        ("S2R1_raw.fif", {}, True),
        ("S2R2_raw.fif", {}, False),  # PhysioNet's codes change their meaning with the run
        ("S2R1_raw.fif", {"every": 8}, False),
        ("S2R1_raw.fif", {"step": 4}, False),
    ],
)
def test_names_stay_within_their_experiment(tmp_path, other, design, carried):
    named = write_session(tmp_path / "S1R1_raw.fif", 0, "12")
    path = named if design is None else write_session(tmp_path / other, 1, "12", **design)
    request = Request(files=[path], classes=["standard=1", "target=2"])
    found = classes_for(request, [open_recording(path)], [named], Cache())
    assert found == (request.classes if carried else ("1", "2"))


def test_the_samples_open_on_their_conditions(data):
    def likely(pattern):
        return likely_classes([open_recording(next(data.glob(pattern)))])

    assert likely("formats/gdf/*.gdf")[0] == "after 33025=32779 after 33025 until 32780"
    assert likely("xdf/switch_example.xdf") == ("switch,3,1,2", "switch,3,2,2")
    assert likely("eeglab/eeglab_data.set")[1] == "position 2=square where position is 2"
