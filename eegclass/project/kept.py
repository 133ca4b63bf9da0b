"""What a project keeps of results: pins and the sheet as their requests, and studies whole."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from eegclass.errors import InputError, one_of
from eegclass.plotting.printing.style import DOUBLE, Style
from eegclass.settings import Reading, Request
from eegclass.settings.catalogue import COMBINERS, CONCATENATED
from eegclass.settings.model import Frozen, Names
from eegclass.settings.request import StudyChoices

MOST_STUDIES = 6  # in one project; the one that was finished longest ago gives way
Value = bool | int | float | str | None
THIRD, HALF, TWO_THIRDS, WHOLE = 2, 3, 4, 6  # widths, in sixths of the sheet's
MOST_PANELS = len(ascii_uppercase)


def _known_combiner(name: str) -> str:
    return one_of(COMBINERS, name, "combiner")


class Pin(Frozen):
    """A result that stays at hand."""

    request: Request
    row: str
    channels: Names
    combiner: Annotated[str, AfterValidator(_known_combiner)] = CONCATENATED
    features: str
    classifier: str


class Origin(Frozen):
    """Where a plot comes from: one analysis, a study, or pins."""

    what: str  # the name of a question, or of a plot of the table such as "roc"
    number: int = Field(default=0, ge=0)  # which of the answer's figures
    request: Request = Field(default_factory=Request)
    study: StudyChoices | None = None
    readings: tuple[Reading, ...] = ()  # in a study, one for each of the request's files
    pins: tuple[Pin, ...] = ()
    features: str | None = None
    classifier: str | None = None
    rows: tuple[tuple[str, Names], ...] = ()  # those in focus, each with its channels
    selected: Names = ()  # the rows that the user has picked
    point: tuple[float, float] | None = None  # where the answer was clicked
    options: tuple[tuple[str, Value | tuple[Value, ...]], ...] = ()  # such as ("mode", "folds")

    def option(self, name: str, usual: Any = None) -> Any:
        return dict(self.options).get(name, usual)

    @property
    def requests(self) -> list[Request]:
        return [pin.request for pin in self.pins] or [self.request]


class KeptStudy(Frozen):
    key: str  # see `study_key`
    data: str = Field(repr=False)  # a .npz file in Base64


def with_study(kept: Sequence[KeptStudy], new: KeptStudy) -> tuple[KeptStudy, ...]:
    return (new, *(each for each in kept if each.key != new.key))[:MOST_STUDIES]


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("A range goes from the lower number to the higher.")
    return ends


Range = Annotated[tuple[float, float], AfterValidator(_rising)]


class SheetPanel(Frozen):
    """None leaves a part as the plot has it."""

    origin: Origin
    width: int = Field(default=HALF, ge=THIRD, le=WHOLE)
    plot: int | None = Field(default=None, ge=0)  # this one alone, of a figure with several
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    colour_range: Range | None = None
    legend: Literal["inside", "outside", "none"] | None = None
    names: tuple[tuple[str, str], ...] = ()  # a name in the legend, and what stands for it


class Sheet(Frozen):
    panels: tuple[SheetPanel, ...] = Field(default=(), max_length=MOST_PANELS)
    style: Style = Field(default_factory=lambda: Style(width=DOUBLE))

    @property
    def rows(self) -> list[list[int]]:
        """The panels' numbers. A panel starts a new row if the last has no room for it."""
        rows: list[list[int]] = []
        free = 0
        for number, panel in enumerate(self.panels):
            if panel.width > free:
                rows.append([])
                free = WHOLE
            rows[-1].append(number)
            free -= panel.width
        return rows

    def with_panel(self, panel: SheetPanel) -> Self:
        if len(self.panels) == MOST_PANELS:
            raise InputError(f"The sheet has {MOST_PANELS} panels, A to Z. Remove one first.")
        return self.but(panels=[*self.panels, panel])

    def with_changed(self, number: int, **changes: Any) -> Self:
        panels = list(self.panels)
        panels[number] = panels[number].but(**changes)
        return self.but(panels=panels)

    def with_moved(self, number: int, place: int) -> Self:
        panels = list(self.panels)
        panels.insert(place, panels.pop(number))
        return self.but(panels=panels)

    def without(self, number: int) -> Self:
        return self.but(panels=self.panels[:number] + self.panels[number + 1 :])
