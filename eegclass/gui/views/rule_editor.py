"""The clauses of one rule, as a form."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from eegclass.errors import InputError
from eegclass.gui.widgets import Choice, across, tip
from eegclass.project.building import values_for
from eegclass.recordings import Recording
from eegclass.trials import class_choices
from eegclass.trials.picking import fields_of
from eegclass.trials.rules import RELATIONS, TESTS, Condition, Neighbour, Rule, quoted

ROWS = 2  # of conditions, and of neighbours; a typed rule keeps any further ones
MOST_OFFERED = 200


class _Values(QComboBox):
    """Choose a name, or type a list, a pattern or a number."""

    def __init__(self, edited: Callable[[], None]) -> None:
        super().__init__(editable=True, insertPolicy=self.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        # Completing in line would turn a typed 1 into 10.
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setToolTip(tip("Choose one, or type several with commas between them."))
        self.editTextChanged.connect(lambda _: edited())

    def offer(self, names: Sequence[str], text: str | None) -> None:
        """Without a text, it shows the first name."""
        with QSignalBlocker(self):
            self.clear()
            self.addItems([quoted(name) for name in names[:MOST_OFFERED]])
            if text is not None:
                self.setEditText(text)

    @property
    def text(self) -> str:
        return self.currentText().strip()


class RuleEditor(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._recordings: Sequence[Recording] = ()
        self._rule = Rule("")
        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.conditions = [self._condition_row(number) for number in range(ROWS)]
        self.neighbours = [self._neighbour_row(number) for number in range(ROWS)]
        self.until = Choice(self._on_edit).shrinkable()
        self._form.addRow("Until", self.until)

    def _condition_row(self, number: int) -> tuple[Choice, Choice, _Values]:
        field = Choice(lambda _: self._on_way(field, values)).shrinkable()
        test = Choice(self._on_edit, TESTS)
        values = _Values(self._on_edit)
        self._form.addRow("and" if number else "Where", across(field, test, values))
        return field, test, values

    def _neighbour_row(self, number: int) -> tuple[Choice, _Values, QDoubleSpinBox]:
        titles = {"": "any order"} | {name: name for name in RELATIONS}
        relation = Choice(lambda _: self._on_way(relation, events), titles)
        events = _Values(self._on_edit)
        within = QDoubleSpinBox(prefix="in ", suffix=" s", maximum=999, singleStep=0.5)
        within.setButtonSymbols(within.ButtonSymbols.NoButtons)
        within.setSpecialValueText("directly")
        within.setToolTip(
            tip("Type a time limit in seconds, and other events may come in between.")
        )
        within.valueChanged.connect(self._on_edit)
        self._form.addRow(
            "and" if number else "Order", across(relation, events, within, grow=events)
        )
        return relation, events, within

    def show_rule(self, recordings: Sequence[Recording], rule: Rule) -> None:
        self._recordings, self._rule = recordings, rule
        own = [each.field for each in rule.conditions]
        fields = {"": "anything"} | {name: name for name in [*fields_of(recordings), *own]}
        conditions = [*rule.conditions, *[Condition("", TESTS[0], "")] * ROWS]
        for (field, test, values), condition in zip(self.conditions, conditions, strict=False):
            field.offer(fields, condition.field)
            test.choose(condition.test)
            values.offer(self._values(condition.field), condition.values)
        neighbours = [*rule.neighbours, *[Neighbour("", "")] * ROWS]
        for (relation, events, within), neighbour in zip(self.neighbours, neighbours, strict=False):
            relation.choose(neighbour.relation)
            events.offer(self._values(neighbour.relation), neighbour.events)
            with QSignalBlocker(within):
                within.setValue(neighbour.within or 0)
        ends = {quoted(name): name for name in list(class_choices(recordings, None))[:MOST_OFFERED]}
        self.until.offer({rule.until: rule.until} | ends | {"": "its own end"}, rule.until)
        self._arrange()

    def rule(self, events: str) -> Rule:
        """A clause counts once it is filled in."""
        conditions = [
            Condition(field.value, test.value, values.text)
            for field, test, values in self.conditions
            if field.value and values.text
        ]
        neighbours = [
            Neighbour(relation.value, others.text, within.value() or None)
            for relation, others, within in self.neighbours
            if relation.value and others.text
        ]
        self._rule = replace(self._rule, events=events)
        return Rule(
            events,
            (*conditions, *self._rule.conditions[ROWS:]),
            (*neighbours, *self._rule.neighbours[ROWS:]),
            self.until.value or "",
        )

    def _values(self, way: str) -> list[str]:
        """Those that the ticked events have come first."""
        found: list[str] = []
        if way and self._rule.events:
            with suppress(InputError):  # the preview says what is wrong with a pattern
                found = list(values_for(self._recordings, Rule(self._rule.events), way))
        others = class_choices(self._recordings, None) if way in RELATIONS else ()
        return list(dict.fromkeys([*found, *others]))

    def _on_way(self, way: Choice, values: _Values) -> None:
        values.offer(self._values(way.value), None)
        self._on_edit()

    def _on_edit(self, *_: object) -> None:
        self._arrange()
        self.edited.emit()

    def _arrange(self) -> None:
        """A further row shows once the one above it is in use."""
        for first, rows in (0, self.conditions), (ROWS, self.neighbours):
            used = [bool(row[0].value) for row in rows]
            for number, (_, *others) in enumerate(rows):
                self._form.setRowVisible(first + number, not number or any(used[number - 1 :]))
                for widget in others:
                    widget.setEnabled(used[number])
