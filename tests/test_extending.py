"""Each kind of addition takes one new file and one line in a table. A setting takes two more."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from eegclass.saved_models.format import SavedCleaning
from eegclass.settings import Cleaning

ROOT = Path(__file__).parent.parent

FORMAT = """
import numpy as np
from eegclass.recordings.channels import Stated, identify
from eegclass.recordings.events import make_events
from eegclass.recordings.source import Source, in_memory

def read(path, reading):
    signal = np.load(path)
    source = Source(100, signal.shape[1], identify([Stated("C3"), Stated("C4")]),
                    in_memory(signal), [1.0, 1.0])
    source.fields = {"events": make_events(np.arange(1, 41) * 100, 0, "ab" * 20)}
    return source
"""
FEATURE = """
from dataclasses import dataclass
import numpy as np

@dataclass(frozen=True)
class Spread:
    rate: float
    edges: tuple[float, ...]
    unit, axis = "µV", "Time (s)"

    @classmethod
    def plan(cls, trials, extraction):
        return cls(trials.rate, (trials.tmin, trials.tmax))

    def names(self):
        return ("range",)

    def measure(self, data):
        return np.ptp(data, axis=2, keepdims=True)

    def method(self, extraction):
        return "The spread was taken from peak to peak."
"""
CLASSIFIER = """
def ridge(problem):
    from sklearn.linear_model import RidgeClassifier
    return RidgeClassifier()
"""
COMBINER = """
import numpy as np

def common_mean(covariance):
    return np.full(covariance.shape, 1 / len(covariance), np.float32)
"""
OWN_MODEL = """
from dataclasses import replace
import numpy as np
from eegclass.comparison import Row
from eegclass.comparison.chance import refitted_aucs

C3 = Row("C3", ("C3",))

def result(pipeline, row, features, classifier):
    return replace(pipeline.score([C3], features, classifier)[0], row=row)

def permuted(pipeline, results, labels):
    return np.vstack([refitted_aucs(pipeline, [replace(r, row=C3)], labels) for r in results])
"""
STEP = """
import numpy as np
from eegclass.trials.steps import Step

def fit(given):
    if not given.request.settings.leak:
        return None
    return Step(given.subtracting(["C4"], ["C3"], np.array(0.1)), "C4 lost a tenth of C3.")
"""
QUESTION = """
import numpy as np
from eegclass.plotting.marks import Axis, Figure, Line, Plot
from eegclass.questions.answer import Answer
from eegclass.questions.arrays import Dimension, Labelled, long_table

def sizes(focus):
    trials = focus.pipeline.trials
    channels, size = Dimension.of_channels(trials.channels), trials.data.std((1, 2))
    plot = Plot([Line(channels.centres, size)], channels.axis(), Axis.around("µV", size))
    table = long_table("sizes", [channels], {"size": size})
    arrays = {"size": Labelled(size, (channels,), "µV")}
    yield Answer([Figure([plot], "sizes")], [table], arrays=arrays, method="Sizes were SDs.")
"""
VIEW = """
from eegclass.gui.views.view import View

class Blank(View):
    def refresh(self):
        pass
"""
# The new file and its text; the table's file, the text that the new line follows, and that line.
ADDITIONS = [
    (
        "recordings/formats/own.py",
        FORMAT,
        "recordings/readers.py",
        "READERS = (",
        'Reader("Own", "own:read", (".own",)),',
    ),
    (
        "features/spread.py",
        FEATURE,
        "settings/catalogue.py",
        "FEATURE_KINDS = {",
        '"spread": "features.spread:Spread",',
    ),
    (
        "models/ridge.py",
        CLASSIFIER,
        "settings/catalogue.py",
        "CLASSIFIERS = {",
        '"ridge": Classifier("ridge regression", "models.ridge:ridge"),',
    ),
    (
        "models/combiners/averaged.py",
        COMBINER,
        "settings/catalogue.py",
        "COMBINERS = {",
        '"averaged": Combiner("mean", "as one", "models.combiners.averaged:common_mean"),',
    ),
    (
        "comparison/first.py",
        OWN_MODEL,
        "settings/catalogue.py",
        'Combiner("all", "as they were"),',
        '"first": Combiner("first", "by C3", model="comparison.first:result", '
        'permuted="comparison.first:permuted"),',
    ),
    (
        "trials/steps/leak.py",
        STEP,
        "trials/steps/__init__.py",
        "STEPS = {",
        '"leak": "trials.steps.leak:fit",',
    ),
    (
        "questions/sizes.py",
        QUESTION,
        "questions/__init__.py",
        "QUESTIONS = {",
        '"sizes": Question("data", "sizes:sizes", "Sizes", "", "How large."),',
    ),
    (
        "gui/views/blank.py",
        VIEW,
        "gui/views/__init__.py",
        "PAGES = [",
        'Page(DATA, "Blank", __import__("eegclass.gui.views.blank", fromlist="Blank").Blank),',
    ),
]
# The step's setting: the file, the field that it comes before, and its own field.
SETTING = [
    ("settings/fields.py", "    repair: bool", '    leak: bool = option(False, "Leak", "Leak.")\n'),
    ("saved_models/format.py", "    repair: bool", "    leak: bool = False\n"),
]
USE = """
import time
from pathlib import Path
import numpy as np
from PySide6.QtWidgets import QApplication
import eegclass
from eegclass.cli import main
from eegclass.gui.sidebar.settings import SettingsForm
from eegclass.gui.window import Window

run = "run signal.own --classifier ridge --ask weights sizes --save-model model.json --out out"
assert main([*run.split(), "--report", "--leak"]) == 0
assert main("apply model.json signal.own".split()) == 0
one = eegclass.compare("signal.own", leak=True, permutations=20)
one.table.to_csv("permuted.csv")
one.save_model("c4.json", "C4")
leaked = np.load("signal.own")
leaked[1] -= 0.1 * leaked[0]
with open("leaked.own", "wb") as file:
    np.save(file, leaked)
eegclass.compare("leaked.own", permutations=0).save_model("plain.json", "C4")
with_step = eegclass.apply("c4.json", "signal.own").table.logit
assert np.allclose(with_step, eegclass.apply("plain.json", "leaked.own").table.logit, atol=1e-3)
assert main("study people --ask sizes --permutations 0 --jobs 1 --out group --report".split()) == 0
one = eegclass.compare("signal.own", permutations=0).ask("sizes").table
group = eegclass.study("people", permutations=0, jobs=1, store=False).ask("sizes").table
assert np.allclose(group["size"], 1.5 * one["size"])

application, window = QApplication(), Window()
window.show()
window.document.edit("", window.document.workspace.with_settings(permutations=0))
window.open_paths([Path("people").absolute()])

def wait_for(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        application.processEvents()
        time.sleep(0.01)

wait_for(lambda: window.workbench and window.workbench.session.table)
assert {"mean", "first"} <= set(window.workbench.session.table.row_names)
form = window.findChild(SettingsForm)
form.toggle_more()
assert "leak" in form.editors
assert type(window.workbench.show_view("Blank")).__name__ == "Blank"
view = window.workbench.show_view("Sizes")
wait_for(view.tables)
assert np.allclose(view.tables()[0].frame()["size"], one["size"])
window.document.selection.choose_group(True)
wait_for(lambda: len(view.tables()) == 2)  # with that of each participant
assert np.allclose(view.tables()[0].frame()["size"], group["size"])
window.jobs.close()
"""


def test_each_addition_works_throughout(tmp_path):
    for folder in "eegclass", "resources":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, code, table, opening, line in ADDITIONS:
        (tmp_path / "eegclass" / name).write_text(code, "utf-8")
        path = tmp_path / "eegclass" / table
        path.write_text(path.read_text("utf-8").replace(opening, opening + line), "utf-8")
    for name, following, line in SETTING:
        path = tmp_path / "eegclass" / name
        path.write_text(path.read_text("utf-8").replace(following, line + following), "utf-8")
    signal = np.random.default_rng(0).normal(0, 10, (2, 42, 100)).astype(np.float32)
    signal[0, 2::2] *= 3
    (tmp_path / "people").mkdir()
    for name, gain in ("signal.own", 1), ("people/S1.own", 1), ("people/S2.own", 2):
        with (tmp_path / name).open("wb") as file:
            np.save(file, gain * signal.reshape(2, -1))

    subprocess.run([sys.executable, "-X", "utf8", "-c", USE], cwd=tmp_path, check=True, timeout=300)

    auc = pd.read_csv(tmp_path / "out" / "auc.csv").set_index(["channels", "features"]).auc
    assert auc["C3", "spread"] > 0.95 > auc["C4", "spread"]
    # The mean of both channels holds the effect of C3, but half as strong and in more noise.
    assert auc["mean", "spread"] > 0.9
    assert auc["mean", "waveform"] != auc["all", "waveform"]
    p = pd.read_csv(tmp_path / "permuted.csv").set_index(["channels", "features"]).p
    assert p["first", "spread"] == p["C3", "spread"] < 0.05
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "from peak to peak" in report and "classifier was ridge regression" in report
    assert "C4 lost a tenth of C3." in report
    for folder in tmp_path / "out", tmp_path / "group":
        assert list(pd.read_csv(folder / "sizes.csv").channel) == ["C3", "C4"]
        assert (folder / "sizes.svg").exists()
        assert "Sizes were SDs." in (folder / "report.html").read_text("utf-8")


def test_a_saved_model_keeps_every_cleaning_setting():
    """Without its field, a new step would clean the training trials but not new recordings."""
    in_other_parts = {"channels", "add_channels", "tmin", "tmax", "piece"}
    assert Cleaning.model_fields.keys() - SavedCleaning.model_fields.keys() == in_other_parts
