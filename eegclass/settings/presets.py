"""Settings that suit a paradigm."""

from typing import Any

from eegclass.errors import one_of
from eegclass.words import hyphenated

PRESETS: dict[str, dict[str, Any]] = {
    "evoked-response": {"band": (0.1, 30), "baseline": (-0.2, 0)},
    "motor-imagery": {"tmin": 0.5, "tmax": 3.5, "reference": ("average",)},
    "ssvep": {"every_bin": True},
    "rest": {"piece": 4},
    "sleep": {"band": (0.3, 35), "piece": 30},
}


def preset(name: str) -> dict[str, Any]:
    """The values of a preset. The first word of its name will do."""
    short = {known.split("-")[0]: known for known in PRESETS}
    return PRESETS[one_of(PRESETS, short.get(hyphenated(name), name), "preset")]
