"""The plain sentences that stand above the table, and the cautions that go with it."""

from collections.abc import Iterable, Sequence
from math import dist
from typing import Protocol, TypeVar

from eegclass.analysis.pairs import compare_family
from eegclass.analysis.results import Comparison, Evidence, Result
from eegclass.recordings import Channel
from eegclass.recordings.positions import standard_position
from eegclass.words import listed, p_text

EYE_SITES = "Fp1", "Fpz", "Fp2", "AF7", "AF8", "F7", "F8", "AF9", "AF10", "F9", "F10", "Nz"
NEAR = 0.02  # metres
NEARLY = 0.85  # of the best channel's lead over chance
STRONG = 0.75  # an AUC worth a caution, where there is no test to go by


class Tested(Protocol):
    """A difference between two results, of one recording or of a group."""

    @property
    def difference(self) -> float: ...
    @property
    def p_holm(self) -> float | None: ...
    @property
    def significant(self) -> bool: ...


Test = TypeVar("Test", bound=Tested)


def combining(combined: Sequence[Result], channel: Result) -> str:
    """Whether any combined row beats the nested best channel, allowing for their number."""
    pair = strongest(compare_family((result, channel) for result in combined))
    return combining_sentence(pair, pair.first.row.name, pair.first.auc, channel.auc)


def waveform_or_spectrum(waveform: Result, spectrum: Result) -> str:
    (pair,) = compare_family([(waveform, spectrum)])
    return kinds_sentence(pair, waveform.auc, spectrum.auc)


def strongest(tests: Iterable[Test]) -> Test:
    return max(tests, key=lambda test: (test.significant and test.difference > 0, test.difference))


def combining_sentence(
    test: Tested, row: str, auc: float, channel: float, what: str = "AUC"
) -> str:
    if test.p_holm is None:
        verdict = "Whether combining channels helps cannot be tested here"
    elif test.significant:
        verdict = "Combining channels " + ("helps" if test.difference > 0 else "does harm")
    else:
        verdict = "Combining channels brings no clear gain"
    return (
        f'{verdict}: "{row}" has {what} {auc:.2f}, against {channel:.2f} for the best channel '
        f"chosen in training{_p(test, 'corrected ')}."
    )


def kinds_sentence(test: Tested, waveform: float, spectrum: float, what: str = "AUC") -> str:
    """The test is of waveform minus spectrum."""
    if test.p_holm is None:
        verdict = "Waveform against spectrum cannot be tested here"
    elif test.significant:
        verdict = f"The {'waveform' if test.difference > 0 else 'spectrum'} does better"
    else:
        verdict = "Waveform and spectrum do not clearly differ"
    return (
        f"{verdict}: {what} {waveform:.2f} for the waveform and {spectrum:.2f} for the spectrum, "
        f"each at its best row chosen in training{_p(test)}."
    )


def _p(test: Tested, kind: str = "") -> str:
    return "" if test.p_holm is None else f" ({kind}{p_text(test.p_holm)})"


def eye_caution(table: Comparison) -> tuple[str, ...]:
    """A caution if a channel next to the eyes has a clear effect, nearly as large as any."""
    eyes = {channel.name for channel in table.design.trials.channels if _by_the_eyes(channel)}
    clear = [
        result
        for result in table.results
        if result.row.single and _clear(result, table.evidence.get(result.cell, Evidence()))
    ]
    clear.sort(key=lambda result: -result.auc)
    leading = (r.row.name for r in clear if r.auc - 0.5 >= NEARLY * (clear[0].auc - 0.5))
    if not (names := [name for name in dict.fromkeys(leading) if name in eyes]):
        return ()
    return (
        f"Some of the best channels lie next to the eyes ({listed(names, 4)}). Blinks or eye "
        "movements that differ between the classes could explain the effect.",
    )


def _clear(result: Result, evidence: Evidence) -> bool:
    if evidence.p_corrected is not None:
        return evidence.significant
    return result.auc >= STRONG if evidence.ci_low is None else evidence.ci_low > 0.5


def _by_the_eyes(channel: Channel) -> bool:
    place = standard_position(channel.name) or channel.position
    sites = filter(None, map(standard_position, EYE_SITES))
    return channel.kind == "eog" or bool(place and any(dist(place, at) < NEAR for at in sites))
