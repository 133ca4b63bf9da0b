"""Time stamps, one for each sample: their rate, their gaps, and the sample at a given time.

Stamps jitter, come in bursts and even step backwards. None of that moves a sample. Only a step that
the following stamps keep is a gap.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]
NOWHERE = -(2.0**40)  # the sample of an event that falls in a gap: no trial can be cut there
_USUAL_RATES = np.array(
    [100, 125, 128, 160, 200, 220, 250, 256, 300, 400, 500, 512, 600, 1000, 1024, 1200, 2000, 2048]
)
_NEARLY_WHOLE, _NEARLY_USUAL = 1e-4, 0.003  # shares by which stamps may miss such a nominal rate
_SHORTEST_GAP = 0.02  # seconds; stamps jitter by this much
_MOST_UNEVEN = 0.01  # of the steps between stamps that still count as even


class Clock:
    def __init__(self, stamps: Times) -> None:
        """`stamps` are in seconds, and finite."""
        self.stamps = stamps
        self.breaks = _gaps(stamps) if len(stamps) > 2 else []
        self._parts = list(pairwise([0, *self.breaks, len(stamps)]))
        self._lines = [_line(stamps[start:stop]) for start, stop in self._parts]
        weights = [(stop - start - 1.0) ** 3 + 1e-9 for start, stop in self._parts]
        self.period = float(np.average([slope for slope, _ in self._lines], weights=weights))

    @property
    def rate(self) -> float:
        """The nominal rate: amplifiers run a little off it, and stamps are rounded. 0 if none."""
        if self.period <= 0:
            return 0
        rate = 1 / self.period
        usual = _USUAL_RATES[np.abs(_USUAL_RATES - rate).argmin()]
        if abs(rate - round(rate)) < _NEARLY_WHOLE * rate:
            return float(round(rate))
        return float(usual) if abs(rate / usual - 1) < _NEARLY_USUAL else round(rate, 3)

    def samples_at(self, times: Times) -> Times:
        smooth = self._smooth()
        samples = np.interp(times, smooth, np.arange(len(smooth), dtype=float))
        nearest = smooth[np.rint(np.nan_to_num(samples)).astype(int)]
        return np.where(np.abs(times - nearest) > max(self.period, _SHORTEST_GAP), NOWHERE, samples)

    def samples_after(self, seconds: Times) -> Times:
        """Of times that count from the first sample."""
        return self.samples_at(seconds + self.stamps[0])

    def _smooth(self) -> Times:
        """Even stamps stand as they are. Jittered ones give way to a line between the gaps."""
        smooth = self.stamps.copy()
        for (start, stop), (slope, first) in zip(self._parts, self._lines, strict=True):
            uneven = np.abs(np.diff(smooth[start:stop]) - slope) > slope / 4
            if uneven.sum() > _MOST_UNEVEN * len(uneven):
                smooth[start:stop] = first + slope * np.arange(stop - start)
        return np.maximum.accumulate(smooth)


def _line(stamps: Times) -> tuple[float, float]:
    """The slope and the first value of the least-squares line."""
    steps = np.arange(len(stamps)) - (len(stamps) - 1) / 2
    since = stamps - stamps[0]
    slope = float(steps @ since / (steps @ steps)) if len(stamps) > 1 else 0.0
    return slope, float(stamps[0] + since.mean() + slope * steps[0])


def _gaps(stamps: Times) -> list[int]:
    steps = np.diff(stamps)
    usual = steps[np.abs(steps) <= 4 * np.quantile(np.abs(steps), 0.99, method="lower")]
    period = float(usual.mean())
    if period <= 0:
        return []
    jitter = np.quantile(np.abs(steps - period), 0.99, method="lower")
    backwards = -steps[(steps < 0) & (steps > -0.5)]
    if len(backwards) > 2:
        jitter = max(jitter, backwards.max())
    least = max(_SHORTEST_GAP, 1.5 * period, min(2 * jitter, 1.0))
    # A stamp can be late but hardly early, so the smallest lag on each side shows a lasting step.
    lag, reach = stamps - period * np.arange(len(stamps)), max(1, round(0.5 / period))
    gaps = [0]
    for at in (np.flatnonzero(np.abs(steps - period) > least) + 1).tolist():
        if abs(lag[at : at + reach].min() - lag[max(gaps[-1], at - reach) : at].min()) > least:
            gaps.append(at)
    return gaps[1:]
