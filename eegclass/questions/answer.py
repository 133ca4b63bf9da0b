"""What a question is about, and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from eegclass.comparison import Comparison, Pipeline, Result, Row
from eegclass.comparison.rows import combination
from eegclass.errors import InputError, one_of
from eegclass.plotting.marks import Figure
from eegclass.questions.arrays import Labelled
from eegclass.settings import Request
from eegclass.settings.catalogue import FEATURES
from eegclass.table import Table
from eegclass.words import listed

MOST_SHOWN = 4  # channels, each with plots of its own


@dataclass(frozen=True, eq=False)
class Focus:
    """The part of a table that the user is looking at."""

    table: Comparison  # with the chosen classifier alone in its request
    pipeline: Pipeline
    features: str
    rows: tuple[Row, ...]
    target: int = -1  # with more than two classes, the one that is set against the rest
    trial: int = 0
    moment: float | None = None  # seconds, for scalp maps

    @classmethod
    def on(
        cls,
        table: Comparison,
        pipeline: Pipeline,
        rows: Sequence[str] = (),
        features: str | None = None,
        classifier: str | None = None,
        target: str | None = None,
        trial: int = 1,
        moment: float | None = None,
    ) -> "Focus":
        """From names as typed. Without rows, it takes the leading ones. Trials count from 1."""
        trials = table.design.trials
        features = one_of(FEATURES, features or table.main_features, "kind of feature")
        classifier = one_of(table.classifiers, classifier or table.classifiers[0], "classifier")
        if not 1 <= trial <= len(trials):
            raise InputError(f"There is no trial {trial}. They run from 1 to {len(trials)}.")
        table = table.of_classifier(classifier)
        known = {row.name.casefold(): row for row in table.rows} | {r.name: r for r in table.rows}
        names = rows or table.leading(features)
        chosen = tuple(
            known.get(name) or known.get(name.casefold()) or combination(name, trials.channels)
            for name in names
        )
        index = trials.classes.index(one_of(trials.classes, target or trials.classes[-1], "class"))
        index = index if len(trials.classes) > 2 else -1
        return cls(table, pipeline, features, chosen, index, trial - 1, moment)

    @property
    def row(self) -> Row:
        """The one row that stands for the focus: a combination, or else the first."""
        return next((row for row in self.rows if not row.single), self.rows[0])

    @property
    def stand_in(self) -> Row:
        return next(row for row in self.table.rows if row.plain)

    @property
    def plain(self) -> "Focus":
        """For questions about a classifier of the features: a plain row stands in for a model."""
        rows = dict.fromkeys(row if row.plain else self.stand_in for row in self.rows)
        return replace(self, rows=tuple(rows))

    @property
    def classifier(self) -> str:
        return self.table.classifiers[0]

    @property
    def shown_channels(self) -> list[str]:
        """The selected channels. Of a large combination, its best ones."""
        names = [row.channels[0] for row in self.rows if row.single]
        if not names:
            auc = {name: result.auc for name, result in self.table.column(self.features).items()}
            names = sorted(self.row.channels, key=lambda name: -auc.get(name, 0))
        return names[:MOST_SHOWN]

    def result(self, row: Row) -> Result:
        known = self.table.column(self.features).get(row.name)
        return known or self.pipeline.score([row], self.features, self.classifier)[0]


@dataclass(frozen=True, eq=False)
class Answer:
    figures: Sequence[Figure]  # one or two, the main one first
    tables: Sequence[Table] = ()
    text: str = ""
    listing: bool = False  # the first table is part of the answer, not just its data
    results: Sequence[tuple[Result, Request]] = ()  # what can be pinned, and how to get it again
    describe: Callable[[str, float, float], str] | None = None  # a key and a point → a tooltip
    at: Callable[[float, float], "Answer"] | None = None  # the answer with a point looked into
    of_rows: bool = False  # the first figure's keys are rows of the table
    arrays: Mapping[str, Labelled] = field(default_factory=dict)  # what a group sums up, by column
    row: str = ""  # the one that they are about, if there is one
    notes: Sequence[str] = ()  # on how to read them; a group's caption repeats these
    method: str = ""  # its sentences for the methods of a paper
    left_out: Sequence[str] = ()  # a sentence on each participant or run that a group lacks


def with_stand_in(answer: Answer, focus: Focus) -> Answer:
    """Say so if the answer shows a plain row in place of `combined` or `best channel`."""
    if answer.row:
        replaced = [focus.row] if answer.row != focus.row.name else []
    else:
        replaced = list(focus.rows)
    names = [f'"{row.name}"' for row in replaced if not row.plain]
    if not names:
        return answer
    shown = focus.stand_in.name
    return _noted(
        answer,
        f'This shows "{shown}" in place of {listed(names)}, because it needs a plain classifier '
        "of fixed channels.",
    )


def _noted(answer: Answer, note: str) -> Answer:
    at = answer.at
    return replace(
        answer,
        text=f"{note}\n{answer.text}".strip(),
        notes=(note, *answer.notes),
        at=(lambda x, y: _noted(at(x, y), note)) if at else None,
    )
