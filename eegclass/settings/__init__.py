"""Everything that decides a result, frozen and validated."""

from eegclass.settings.catalogue import PRESETS
from eegclass.settings.fields import (
    GROUPS,
    Cleaning,
    Extraction,
    Modelling,
    Reading,
    Settings,
    Validation,
)
from eegclass.settings.request import Marks, Request

__all__ = [
    "GROUPS",
    "PRESETS",
    "Cleaning",
    "Extraction",
    "Marks",
    "Modelling",
    "Reading",
    "Request",
    "Settings",
    "Validation",
]
