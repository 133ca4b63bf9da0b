"""Bad output options are refused before the work, and the system's refusals are plain."""

import subprocess
import sys
from pathlib import Path

import edfio
import numpy as np
import pytest

import eegclass
from eegclass.cli import main
from tests.studies.people import QUICK, record

LONG = "x" * 300
OPTIONS = ["--classes", "left", "right", "--folds", "3", "--permutations", "0"]


@pytest.fixture
def recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return str(record(tmp_path / "a_raw.fif", 1))


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out out --tables fold", 'no table "fold"'),
        ("--out out --tables folds.docx", 'no table format "docx"'),
        ("--out . --tables folds", "eegclass did not write it"),
        ("--out out --ask equation --rows Oz", "Oz"),
        (f"--out new/{LONG}", "Choose a shorter name"),
        (f"--save-model new/{LONG}", "Choose a shorter name"),
        ("--save-model folds.csv", "is not an eegclass model"),
        ("--save-model .", "is a folder"),
        ("--save-model folds.csv/model.json", "is a file, not a folder"),
    ],
)
def test_run_refuses_before_it_classifies(recording, monkeypatch, capsys, options, cause):
    monkeypatch.setattr("eegclass.comparison.steps.compare_channels", failing(AssertionError))
    Path("folds.csv").write_bytes(b"mine")
    assert main(["run", recording, *OPTIONS, *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert {path.name for path in Path().iterdir()} == {"a_raw.fif", "folds.csv"}


def test_apply_refuses_its_folder_before_it_reads(recording, capsys):
    eegclass.compare(recording, **QUICK).save_model("model.json")
    assert main(["apply", "model.json", "absent.edf", "--out", "model.json"]) == 2
    assert "is a file, not a folder" in capsys.readouterr().err
    with pytest.raises(eegclass.InputError, match="is a file, not a folder"):
        eegclass.apply("model.json", "absent.edf", out="model.json")


def test_a_table_that_is_refused_late_does_not_cost_the_others(recording, monkeypatch, capsys):
    monkeypatch.setattr("eegclass.table.LATEX_ROWS", 1)
    assert main(["run", recording, *OPTIONS, "--out", "out", "--tables", "auc.tex", "folds"]) == 2
    assert "limit for LaTeX" in capsys.readouterr().err
    assert Path("out/auc.csv").exists() and Path("out/folds.csv").exists()


@pytest.mark.parametrize("classes", [[], ["--classes", "left", "right"]])
def test_a_file_that_lost_its_events_says_that_it_is_cut_short(tmp_path, capsys, classes):
    signals = [edfio.EdfSignal(np.sin(np.arange(6000)), 100, label=name) for name in ("C3", "C4")]
    events = [edfio.EdfAnnotation(at, None, name) for at, name in [(40, "left"), (50, "right")]]
    path = tmp_path / "cut.edf"
    path.write_bytes(edfio.Edf(signals, annotations=events).to_bytes()[:10_000])
    assert main(["run", str(path), *classes]) == 2
    assert "cut.edf is cut short" in capsys.readouterr().err


def test_running_out_of_memory(recording, monkeypatch, capsys):
    monkeypatch.setattr("eegclass.comparison.steps.compare_channels", failing(MemoryError))
    assert main(["run", recording, *OPTIONS]) == 2
    assert "not enough memory" in capsys.readouterr().err
    with pytest.raises(eegclass.InputError, match="not enough memory"):
        eegclass.compare(recording, **QUICK)
    monkeypatch.setattr("eegclass.api.study.plan_study", failing(MemoryError))
    with pytest.raises(eegclass.InputError, match="not enough memory"):
        eegclass.study(recording)


@pytest.mark.parametrize("command", ["study", "info", "run"])
def test_a_name_that_is_too_long(command, capsys):
    assert main([command, LONG]) == 2
    assert LONG in capsys.readouterr().err


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_closes_the_pipe_ends_the_command_quietly(recording, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    command = [sys.executable, "-m", "eegclass", "info", recording]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(eegclass.__file__).parents[1], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
def test_a_full_disk_on_standard_output_costs_no_file(recording, tmp_path):
    command = [sys.executable, "-m", "eegclass", "run", recording, *OPTIONS]
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run(
            [*command, "--save-model", tmp_path / "model.json"],
            stdout=full,
            stderr=subprocess.PIPE,
            cwd=Path(eegclass.__file__).parents[1],
        )
    assert ended.returncode == 2 and ended.stderr.startswith(b"Cannot write the output")
    assert ended.stderr.count(b"\n") == 1 and (tmp_path / "model.json").exists()
