import csv
import io
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import auc

from eegclass.errors import InputError
from eegclass.output import tables
from eegclass.output.tables import TABLES
from eegclass.table import Blocks, Table, excel, latex
from tests.output.recorded import ODD_CHANNELS, ODD_CLASSES
from tests.statistics.designs import pooled_by_hand

CELL = list(tables.CELL)


def read(table):
    return pd.read_csv(io.BytesIO(table.csv()))


def assert_gives_the_aucs(values, table, column="auc"):
    expected = read(tables.auc_table(table)).set_index(CELL)[column]
    assert len(values) == len(expected) == 24
    np.testing.assert_allclose(values[expected.index], expected, atol=1e-6)


def test_the_area_under_the_exported_points_is_the_auc(odd):
    points = read(tables.curves_table(odd[1])).groupby(CELL)
    assert_gives_the_aucs(points.apply(lambda curve: auc(curve.fpr, curve.tpr)), odd[1])


def test_the_folds_and_their_average_curve_give_the_fold_mean(odd):
    means = read(tables.folds_table(odd[1])).groupby(CELL).auc.mean()
    points = read(tables.fold_average_table(odd[1])).groupby(CELL)
    for values in means, points.apply(lambda curve: auc(curve.fpr, curve.tpr)):
        assert_gives_the_aucs(values, odd[1], "fold_mean")


def test_the_scores_give_the_auc(odd):
    cells = read(tables.scores_table(odd[1])).groupby(CELL)
    aucs = cells.apply(
        lambda c: pooled_by_hand(c["class"] == "'" + ODD_CLASSES[1], c.score, c.fold)
    )
    assert_gives_the_aucs(aucs, odd[1])


def test_with_three_classes_each_has_a_probability_and_a_logit(three_classes):
    table = three_classes[1]
    scores = tables.scores_table(table).frame()
    np.testing.assert_allclose(scores[[f"p({name})" for name in ODD_CLASSES]].sum(axis=1), 1)
    assert all(row["probability"] == row[f"p({row['class']})"] for row in scores.to_dict("records"))
    cell = scores[(scores.channels == "C3") & (scores.features == "both")]
    aucs = [
        pooled_by_hand(cell["class"] == name, cell[f"logit({name})"], cell.fold)
        for name in ODD_CLASSES
    ]
    assert np.mean(aucs) == pytest.approx(table.column("both")["C3"].auc)


def test_features_come_back_exactly(odd):
    pipeline = odd[0]
    values = read(tables.features_table(pipeline)).iloc[:, 3:-2].to_numpy(np.float32)
    expected = pipeline.features().values
    np.testing.assert_array_equal(values.reshape(expected.shape), expected)


def test_every_trial_is_kept_or_dropped(odd):
    counts, dropped = tables.counts_table(odd[1]), tables.dropped_table(odd[1]).frame()
    assert [sum(row[2:]) for row in counts.rows] == [20, 20]
    assert 0 < len(dropped) == sum(row[3] for row in counts.rows)
    assert set(dropped.reason) == {"over 75 µV"} and dropped.onset.min() == 2


@given(st.lists(st.text(max_size=6), min_size=3, max_size=3))
def test_the_quick_way_to_csv_writes_what_the_plain_way_does(names):
    numbers = np.array([[0.1], [1e-30]])
    heads, before = [(names[0], "%s"), ("b", "")], [(1, names[1]), (2, "%")]
    rows = Blocks(heads, before, lambda n: numbers * (n + 1), ["%r"], [(names[2], 0.5)] * 2)
    assert rows[-1] == list(rows)[3] and rows[1:3] == list(rows)[1:3]
    assert Table("", "abcdefg", rows).csv() == Table("", "abcdefg", list(rows)).csv()


@given(st.text(st.sampled_from("=+-@1a\t\r\n\",; '"), min_size=1, max_size=6))
def test_no_name_becomes_a_formula_or_breaks_its_row(name):
    table = Table("", ["name", "value"], [(name, -0.5)])
    for text, delimiter in (table.csv().decode(), ","), (table.pasted(), "\t"):
        _, (cell, value) = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        assert value == "-0.5" and cell in (name, f"'{name}")
        assert cell.lstrip()[:1] not in tuple("=+-@") or cell.strip()[1:].isdigit()


def test_pasted_numbers_have_the_local_decimal_mark():
    assert Table("", ["a.b", "c"], [("x.y", 0.25)]).pasted(",") == "a.b\tc\nx.y\t0,25\n"


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    names = [*ODD_CHANNELS, *ODD_CLASSES, "007", "1-2", "https://example.org"]
    table = Table("auc", ["=name", "auc", "p"], [(name, 0.1 + 0.2, None) for name in names])
    sheet = openpyxl.load_workbook(io.BytesIO(excel(table))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (name, "s") for name in ["=name", *names]
    ]
    assert sheet["B2"].value == pytest.approx(0.3, abs=1e-15) and sheet["C2"].value is None
    assert excel(table) == excel(table)


def test_tables_that_a_format_cannot_hold_are_refused():
    for write, rows in (excel, 1 << 20), (latex, 10_001):
        with pytest.raises(InputError, match="as CSV"):
            write(Table("t", ["a"], [(1,)] * rows))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_whatever_the_names(odd, tmp_path):
    odd_names = Table("t", ["a&b", "p"], [("[x]\\input{y}#~^%", 1e-9), ("*µV²₁₀ ± –", -0.5)])
    assert b"\\textless{} 0.001" in latex(odd_names)
    made = [odd_names, *(TABLES[name].make(odd[1], odd[0]) for name in ("summary", "folds"))]
    start = rb"\documentclass{article}\usepackage{booktabs, longtable}\begin{document}"
    (tmp_path / "t.tex").write_bytes(b"\n\n".join([start, *map(latex, made), rb"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "t.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
