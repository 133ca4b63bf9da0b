import hashlib
import re
from html.parser import HTMLParser

import pytest

from eegclass.output.folder import write_folder
from eegclass.output.methods import _on_classes, methods_text, references
from eegclass.output.report import CHANGED, GONE, notebook_html, report_html
from eegclass.output.tables import headline_table, pairs_table
from eegclass.plotting.marks import Figure
from eegclass.questions.answer import Answer
from eegclass.settings.file import read_settings
from tests.output.recorded import ODD_CHANNELS, ODD_CLASSES, analysed, odd_recording
from tests.studies.people import crowd, studied


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self.links = [], []
        self.feed(html)

    def handle_data(self, data):
        self.texts.append(data)

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]


def test_the_report_holds_everything_and_nothing_private(odd):
    pipeline, table = odd
    html, (file,) = report_html(table, pipeline).decode(), table.request.files
    page = Page(html)
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    expected = {*ODD_CHANNELS, *table.findings, *table.notes, file.name, checksum, "over 75 µV"}
    assert table.notes and expected <= set(page.texts)
    assert len(page.links) == 2 and all(link.startswith("data:") for link in page.links)
    assert "Jane Doe" not in html and "Featherstone" not in html


@pytest.mark.parametrize(("fate", "said"), [("replaced", CHANGED), ("gone", GONE)])
def test_a_file_that_differs_from_the_one_analysed_gets_no_checksum(tmp_path, fate, said):
    file = odd_recording(tmp_path / "a_raw.fif")
    pipeline, table = analysed(files=file, classes=ODD_CLASSES[:2], permutations=0, folds=3)
    if fate == "replaced":
        odd_recording(tmp_path / "b_raw.fif", 1).replace(file)
    else:
        file.unlink()
    write_folder(table, tmp_path / "out", pipeline, report=True)
    texts = Page((tmp_path / "out" / "report.html").read_text(encoding="utf-8")).texts
    assert said in texts and not any(re.fullmatch("[0-9a-f]{64}", text) for text in texts)
    assert f"There is no checksum of what was analysed for a_raw.fif ({said})." in texts
    assert read_settings(tmp_path / "out" / "settings.toml").recordings[0].fingerprint == ""


def test_a_studys_report_says_which_recordings_changed_or_went(tmp_path, monkeypatch):
    monkeypatch.setattr("eegclass.output.report.FIGURES", {})
    kept, changed, gone = crowd(tmp_path, 3)
    study = studied(tmp_path)
    changed.write_bytes(b"another")
    gone.unlink()
    texts = Page(report_html(study).decode()).texts
    assert {hashlib.sha256(kept.read_bytes()).hexdigest(), CHANGED, GONE} <= set(texts)


def test_the_combined_model_has_a_paragraph_of_its_own(odd, tmp_path, monkeypatch):
    monkeypatch.setattr("eegclass.output.report._image", lambda figure: "")
    crowd(tmp_path, 2)
    study, answer = studied(tmp_path), Answer([], method="Sizes were SDs.")
    for table, pipeline, record in (odd[1], odd[0], odd[1].record), (study, None, study.records[0]):
        texts = Page(report_html(table, pipeline, answers=[answer]).decode()).texts
        assert record.combined and {" ".join(record.combined), answer.method} <= set(texts)


def test_a_notebook_shows_names_as_text(odd):
    texts = Page(notebook_html(odd[1])).texts
    assert {*ODD_CHANNELS, headline_table(odd[1]).rows[2][1]} <= set(texts)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"permutations": 30, "band": (2, 20), "reference": "average", "folds": 4},
            "high-pass at 2 Hz and low-pass at 20 Hz|average|4 folds|doubled|30 permutations|Welch",
            "Nadeau|Pedregosa|rejected|not filtered",
        ),
        (
            {"features": "waveform", "filter": False, "clip": False, "classifier": "knn"},
            "not filtered|32 equal time bins|nearest neighbours|Pedregosa|DeLong",
            "Welch|lipp|permutation|Nichols|penalty",
        ),
        (
            {"scheme": "shuffled", "repeats": 2, "derive": "pca", "C": 0.5, "folds": 2},
            "2 folds, repeated 2 times|over the repeats|shuffled|principal components|C = 0.5",
            "Each fold was a stretch",
        ),
        ({"reference": "None"}, "kept the recording's reference", "re-referenced"),
    ],
)
def test_the_methods_say_what_was_run_and_nothing_else(odd, options, said, unsaid):
    _, table = analysed(files=odd[1].request.files, classes=ODD_CLASSES[:2], **options)
    text = methods_text(table)
    assert [phrase for phrase in said.split("|") if phrase not in text] == []
    assert not re.search(unsaid, text)
    assert len(references(text)) == len(set(re.findall(r"\w+\.?, (?:19|20)\d\d\b", text)))


def test_test_recordings_and_confounded_designs_get_their_own_methods(odd, tmp_path):
    files = [*odd[1].request.files, odd_recording(tmp_path / "other_raw.fif", 1)]
    _, table = analysed(files=files[0], test=files[1], classes=ODD_CLASSES[:2])
    text = methods_text(table)
    assert (
        "DeLong" in text and "fitted on the training recordings" in text and "doubled" not in text
    )
    _, table = analysed(files=files, class_from="file")
    text = methods_text(table)
    assert "confounded" in text and "cut into trials of 2 s" in text and "Nadeau" not in text
    assert pairs_table(table).frame().p.isna().all()


def test_the_methods_give_the_rule_behind_a_class():
    assert '"go=1 after 2"' in _on_classes(["go=1 after 2", "3"], ["go", "3"])
    assert not _on_classes(["1", "2"], ["1", "2"])


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"permutations": 39},
            'uncorrected p: that of the combined model in the column "both"',
            "blocks",
        ),
        ({"permutations": 39, "features": "spectrum"}, 'model in the column "spectrum"', '"both"'),
        ({"permutations": 0}, "Whether combining helps", "verdict"),
        ({"permutations": 5}, "no verdict was given", "verdict rested"),
        (
            {"permutations": 39, "classifier": "lda"},
            "on the corrected p-values",
            "combined|experts",
        ),
        ({"permutations": 39, "channels": "C3"}, "Differences were tested", "best channel"),
    ],
)
def test_the_methods_name_only_the_rows_and_the_tests_that_there_are(odd, options, said, unsaid):
    _, table = analysed(files=odd[1].request.files, classes=ODD_CLASSES[:2], **options)
    text = methods_text(table)
    assert said in text and not re.search(unsaid, text)


def test_a_studys_methods_give_the_groups_test_and_each_participants(tmp_path):
    crowd(tmp_path, 2)
    text = methods_text(studied(tmp_path, permutations=19))
    assert "all 4 patterns of the signs" in text and "no verdict was given" in text
    assert "own p-values come from 19 permutations" in text
    assert "DeLong's variance" in text and "variance of the intervals" not in text


def test_the_methods_of_classes_of_participants_name_those_classes(tmp_path):
    crowd(tmp_path, 5)
    rows = [f"S0{number}\t{'patient' if number > 3 else 'control'}\n" for number in range(1, 6)]
    (tmp_path / "participants.tsv").write_text("subject\tgroup\n" + "".join(rows), "utf-8")
    text = methods_text(studied(tmp_path, {"design": "between"}))
    assert '"control" (3) and "patient" (2). Trials were taken at the events "left" and' in text
    assert "defined by their events" not in text and "runs were pooled" not in text


def test_the_report_has_the_controls_and_titles_the_answers(odd, monkeypatch):
    monkeypatch.setattr("eegclass.output.report._image", lambda figure: "")
    pipeline, table = odd
    answer = Answer([Figure([], "channel-band", caption="No cluster.")])
    texts = [
        text.strip() for text in Page(report_html(table, pipeline, answers=[answer]).decode()).texts
    ]
    assert {"Channel × band. No cluster.", "auc_without", table.controls[0].not_run} <= set(texts)
