"""Pinned results, side by side."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from eegclass.errors import InputError
from eegclass.gui.plots import PlotView
from eegclass.gui.session import Session
from eegclass.gui.theme import colour
from eegclass.gui.views.sending import Sender
from eegclass.gui.views.view import View
from eegclass.gui.widgets import (
    STRETCH,
    Choice,
    across,
    button,
    card,
    down,
    label,
    splitter,
    swatch,
    tip,
)
from eegclass.output.tables import chosen_pairs_table
from eegclass.plotting.marks import Figure
from eegclass.plotting.pairs import paired_test_figure
from eegclass.plotting.roc import MODES, Shown, operating_point, pinned_figure
from eegclass.project.kept import Origin, Pin
from eegclass.project.origins import of_pins
from eegclass.project.pins import pin_labels, shown_pins
from eegclass.table import Table

MOST_TESTED = 16
EMPTY = (
    "Nothing is pinned yet. Select rows in Compare and press Pin; "
    "then change the recording or a setting, and pin again."
)


def _paired_test(shown: list[Shown]) -> tuple[Figure, Table]:
    results, names = [item.result for item in shown], [item.name for item in shown]
    return paired_test_figure(shown), chosen_pairs_table(results, names)


class PinnedView(View):
    of_group = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.curves = PlotView("Pinned curves")
        self.curves.describe = self._describe_curve
        self.arrangement = Choice(lambda _: self.invalidate(), {False: "Overlaid", True: "Panels"})
        self.mode = Choice(lambda _: self.invalidate(), MODES)
        self.listing = QListWidget()
        self.listing.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.listing.setAccessibleName("Pinned results")
        self.listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.listing.itemSelectionChanged.connect(self._refresh_test)
        self.listing.itemDoubleClicked.connect(self._return_to)
        QShortcut("Del", self.listing, self.remove, context=Qt.ShortcutContext.WidgetShortcut)
        self.test = PlotView("Paired test")
        remove = button(
            "Unpin", self.remove, "link", "Unpin the selected results, or all if none is selected."
        )
        curves = card(
            across(label("ROC", "heading"), STRETCH, self.arrangement, self.mode),
            self.curves,
            grow=self.curves,
        )
        pins = card(across(label("Pinned", "heading"), STRETCH, remove), self.listing)
        test = card(label("Paired test", "heading"), self.test, grow=self.test)
        right = splitter("pinned-right", True, {pins: 30, test: 70})
        self.setLayout(down(splitter("pinned", False, {curves: 55, right: 45})))
        self._drawn: object = None
        self._listed: object = None
        self._shown: list[Shown] = []
        self._tables: list[Table] = []
        session.pins_changed.connect(self.invalidate)
        self._tested: list[Pin] = []
        Sender(self.curves, session, self._origin_of_curves)
        Sender(self.test, session, lambda: of_pins("pinned-test", self._tested))

    def _origin_of_curves(self) -> Origin | None:
        outcomes, pins = self.session.pinned, self.session.document.workspace.pins
        sound = [pin for pin in pins if not isinstance(outcomes.get(pin), InputError)]
        return of_pins("pinned", sound, panels=self.arrangement.value, mode=self.mode.value)

    @property
    def settled(self) -> bool:
        return True

    def refresh(self) -> None:
        pins, outcomes = self.session.document.workspace.pins, dict(self.session.pinned)
        look = self.arrangement.value, self.mode.value
        if (pins, outcomes, look) != self._drawn:
            self._drawn = pins, outcomes, look
            self._shown, shared = shown_pins(pins, outcomes)
            figure = pinned_figure(self._shown, shared, *look) if self._shown else None
            self.curves.show_figure(figure, EMPTY)
        if (pins, outcomes) == self._listed:
            return
        self._listed = pins, outcomes
        colours = {item.key: item.colour for item in self._shown}
        self.listing.clear()
        for number, (pin, name) in enumerate(zip(pins, pin_labels(pins)[0], strict=True)):
            outcome = outcomes.get(pin)
            icon = swatch(colour(colours.get(str(number), "faint")))
            failed = isinstance(outcome, InputError)
            item = QListWidgetItem(icon, f"{name}: {outcome}" if failed else name, self.listing)
            item.setToolTip(
                tip(str(outcome) if failed else "Double-click to return to this analysis.")
            )
        self._refresh_test()

    def _describe_curve(self, key: str, x: float, y: float) -> str:
        for item in self._shown:
            if item.key == key:
                point = operating_point(item.result, x, y, self.mode.value)
                return f"{item.name}: AUC {item.result.headline}\n{point}"
        return ""

    def _chosen(self) -> list[int]:
        selected = sorted(index.row() for index in self.listing.selectedIndexes())
        return selected or list(range(self.listing.count()))

    def _refresh_test(self) -> None:
        shown, _ = shown_pins(self.session.document.workspace.pins, self.session.pinned)
        chosen = self._chosen()
        self._tables = []
        self.session.jobs.cancel(self)
        shown = [item for item in shown if int(item.key) in chosen][:MOST_TESTED]
        self._tested = [self.session.document.workspace.pins[int(item.key)] for item in shown]
        if len(shown) < 2:
            self.test.show_figure(
                None, "Pin or select two or more results to test their difference."
            )
            return
        self.test.show_figure(None, "Testing…")
        self.session.jobs.start(
            self,
            lambda: [_paired_test(shown)],
            self._on_test,
            self.test.show_problem,
            step="Testing",
        )

    def _on_test(self, outcome: tuple[Figure, Table]) -> None:
        figure, table = outcome
        self.test.show_figure(figure)
        self._tables = [table]

    def tables(self) -> list[Table]:
        self.catch_up()
        return self._tables

    def remove(self) -> None:
        document, gone = self.session.document, self._chosen()
        pins = [pin for number, pin in enumerate(document.workspace.pins) if number not in gone]
        document.change("unpinning", pins=pins)

    def _return_to(self, item: QListWidgetItem) -> None:
        document = self.session.document
        pin = document.workspace.pins[self.listing.row(item)]
        document.edit(
            "returning to a pin", document.workspace.with_request(pin.request, pin.classifier)
        )
        self.selection.select(pin.channels if "+" in pin.row else [pin.row], pin.features)
        self.selection.choose_group(False)
        self.session.wants_page.emit("Answer")
