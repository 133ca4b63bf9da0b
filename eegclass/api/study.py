"""`study`, and what it gives."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import Any

from eegclass import work
from eegclass.api.comparison import UNLIKE, TableResults
from eegclass.api.reply import Reply, drawn
from eegclass.api.sources import class_specs, folder_of, is_path, several
from eegclass.comparison import Result
from eegclass.errors import InputError, one_of
from eegclass.output.against import against_earlier, read_earlier
from eegclass.output.folder import check_out, write_folder
from eegclass.output.tables import (
    auc_table,
    each_auc_table,
    files_table,
    group_pairs_table,
    pairs_table,
    participants_table,
    score_tables,
)
from eegclass.questions.answer import Answer
from eegclass.settings.file import make_choices, make_request
from eegclass.settings.request import StudyChoices
from eegclass.statistics.prevalence import Prevalence
from eegclass.studies import (
    GroupResult,
    Store,
    Study,
    Workers,
    find_study,
    plan_study,
    run_study,
    usual_store,
    workers_for,
)
from eegclass.studies.asking import ask_group, require_answerable
from eegclass.studies.figures import FIGURES
from eegclass.studies.findings import prevalence_of
from eegclass.studies.pairing import every_pair, group_pin, pin_names

_LISTS = "include", "tasks", "runs", "groups"


class StudyResults(TableResults[Study]):
    """What `study` found. Its tables are pandas DataFrames."""

    def __init__(self, study: Study, workers: Callable[[], Workers], store: Store) -> None:
        super().__init__(study)
        self._workers, self._store = workers, store
        self.problems = tuple((subject, str(text)) for subject, text in study.problems)

    @cached_property
    def table(self) -> Any:
        """The columns of auc.csv: every participant's results."""
        return each_auc_table(self._table).frame()

    @cached_property
    def group(self) -> Any:
        return auc_table(self._table).frame()

    @cached_property
    def participants(self) -> Any:
        """The columns of participants.csv: who is good and who is not."""
        return participants_table(self._table).frame()

    @property
    def prevalence(self) -> Prevalence | None:
        """The `share` of people with the effect, and its 95% interval from `low` to `high`."""
        return prevalence_of(self._table, self._table.headline_cell)

    def cell(
        self, row: str | None = None, features: str | None = None, classifier: str | None = None
    ) -> GroupResult:
        """One result of the group, by default the headline, for `pairs`."""
        study = self._of_classifier(classifier)
        features = one_of(study.features, features or study.main_features, "kind of feature")
        column = study.column(features)
        row = row or study.headline_row(features, study.classifiers[0]).name
        return column[one_of(column, row, "row")]

    def pairs(self, *cells: str | Sequence[str] | GroupResult) -> Any:
        """Paired tests over participants: those of pairs.csv, or every pair of the given cells.

        A cell is a row, (row, features), (row, features, classifier), or another study's `cell`.
        """
        if not cells:
            return pairs_table(self._table).frame()
        if any(isinstance(each, Result) for each in cells):
            raise InputError(UNLIKE)
        results = [c if isinstance(c, GroupResult) else self.cell(*several(c)) for c in cells]
        pins = [group_pin(result) for result in results]
        return group_pairs_table(every_pair(pins), list(combinations(pin_names(pins), 2))).frame()

    def against(self, folder: str | Path) -> Reply:
        """This study minus the one whose results are in `folder`."""
        return Reply(self._against(folder))

    def _against(self, folder: str | Path, out: Path | None = None) -> Answer:
        return against_earlier(self._table, read_earlier(Path(folder), self._table.plan, out))

    @cached_property
    def scores(self) -> Any:
        """The columns of scores.csv."""
        import pandas as pd

        return pd.concat([part.frame() for part in score_tables(self._table)], ignore_index=True)

    @cached_property
    def files(self) -> Any:
        """Which recordings were given to which participant."""
        return files_table(self._table.plan).frame()

    def plot(
        self,
        figure: str = "roc",
        rows: Any = None,
        features: str | None = None,
        classifier: str | None = None,
    ) -> Any:
        """A matplotlib figure: "roc", "participants-by-channel", "scalp-maps" or "participants"."""
        study = self._of_classifier(classifier)
        features = one_of(study.features, features or study.main_features, "kind of feature")
        selected = [one_of(study.row_names, row, "row") for row in several(rows)]
        return drawn(FIGURES[one_of(FIGURES, figure, "figure")].draw(study, features, selected))

    @work.plain_failures()
    def ask(
        self,
        name: str,
        rows: Any = None,
        features: str | None = None,
        *,
        classifier: str | None = None,
        target: str | None = None,
    ) -> Reply:
        """The group's answer to a question, such as "time-course", on the study's workers."""
        return Reply(self._answer(name, several(rows), features, classifier, target))

    @work.plain_failures()
    def save(
        self,
        folder: str | Path,
        report: bool = False,
        *,
        ask: Any = None,
        rows: Any = None,
        against: str | Path | None = None,
    ) -> None:
        """Write the files of `eegclass study --out`, with the answers to `ask`."""
        require_answerable(self._table.plan, several(ask))
        answers = [self._answer(name, several(rows)) for name in several(ask)]
        if against:
            answers.append(self._against(against, Path(folder)))
        write_folder(self._table, Path(folder), report=report, answers=answers)

    def _answer(self, name: str, *focus: Any) -> Answer:
        with closing(ask_group(self._table, name, self._workers(), self._store, *focus)) as steps:
            answer = work.last(steps)
        for text in answer.left_out:
            warnings.warn(text, stacklevel=4)
        return answer

    def _repr_html_(self) -> str:
        return f"<p>{self._table.shortfall}</p>{super()._repr_html_()}"

    def __repr__(self) -> str:
        return f"{self._table.shortfall}\n{super().__repr__()}".strip()


@work.plain_failures()
def study(
    source: Any,
    classes: Any = None,
    *,
    out: str | Path | None = None,
    report: bool = False,
    ask: Any = None,
    rows: Any = None,
    against: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    store: str | Path | bool = True,
    **options: Any,
) -> StudyResults:
    """One analysis over every participant. The keywords are the options of `eegclass study`.

    `source` is a folder, a BIDS dataset, a table of files or a list of recordings. Finished
    participants are kept in `out`, or else in the user's cache; `store` names another folder, and
    False keeps nothing. If a run or a participant is left out, there is a warning.
    """
    sources = several(source)
    if not all(map(is_path, sources)):
        raise InputError("A study reads its recordings from files. Give a folder or paths.")
    folder = folder_of(out, report)
    given = {name: options.pop(name, None) for name in StudyChoices.model_fields}
    given |= {name: several(given[name]) or None for name in _LISTS}
    request = make_request(classes=class_specs(classes) or None, **options)
    files, choices = find_study(
        list(map(Path, sources)), make_choices(options.get("settings"), **given)
    )
    plan = plan_study(request.but(files=files), choices)
    if ask and not folder:
        raise InputError("The answers to `ask` are written to `out`. Name it, or use `.ask(...)`.")
    if against and not folder:
        raise InputError("The tests of `against` are written to `out`. Name it, or use `.against`.")
    require_answerable(plan, several(ask))
    if against:
        read_earlier(Path(against), plan, folder)
    if folder:
        check_out(plan, folder, report)
    kept = usual_store(folder) if store is True else Store(Path(store) if store else None)
    workers = partial(workers_for, jobs, scheduler)
    with closing(run_study(plan, workers(), kept)) as steps:
        results = StudyResults(done := work.last(steps), workers, kept)
    if folder:
        results.save(folder, report, ask=ask, rows=rows, against=against)
    for subject, problem in done.problems[:1]:
        warnings.warn(f"{done.shortfall} {subject}: {problem}", stacklevel=2)
    return results
