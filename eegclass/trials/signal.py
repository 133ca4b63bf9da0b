"""Filtered stretches of a recording. A sample's value does not depend on where a stretch ends."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from eegclass.recordings.recording import Recording
from eegclass.trials.convolution import Convolution
from eegclass.trials.filters import Filter, kernel
from eegclass.work import slices

STRETCH = 1 << 21  # values read at once
LARGEST = 1e12  # µV; beyond this a value is garbage, and its square would overflow


class Signal:
    """Some channels of a recording, behind a filter."""

    def __init__(self, recording: Recording, channels: Sequence[int], response: Filter) -> None:
        self.recording, self.channels = recording, list(channels)
        self.kernel = kernel(response, recording.rate)
        self.edges = segment_edges(recording)
        self._convolution = Convolution(self.kernel, response, recording.epoched)
        # Each stretch is read with margins of one filter's length in all, so it must be longer.
        self.longest = max(STRETCH // len(self.channels), 4 * len(self.kernel.taps))

    def stretches(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Split a span at its breaks, and into lengths that are read at once."""
        inner = self.edges[(self.edges > start) & (self.edges < stop)].tolist()
        for first, last in pairwise([start, *inner, stop]):
            for part in slices(last - first, self.longest):
                yield first + part.start, first + part.stop

    def read(self, start: int, stop: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The filtered and the raw (channels, samples) of a span that holds no break.

        A sample that is missing is NaN in both, and its neighbours are not.
        """
        behind, ahead = self.kernel.behind, self.kernel.ahead
        first, last = self.within_segment(start, start - behind, stop + ahead)
        raw = self.recording.read(self.channels, first, last)
        holed = np.flatnonzero(~((raw.min(axis=1) > -LARGEST) & (raw.max(axis=1) < LARGEST)))
        wanted = raw[:, start - first : stop - first]
        missing = ~(np.abs(wanted[holed]) < LARGEST)
        if len(self.kernel.taps) == 1:
            filtered = wanted
        else:
            if len(holed):
                raw[holed] = self._bridged(holed, first, last)
            filtered = self._convolution.apply(raw, start - first, stop - first)
        for rows in (filtered, wanted):
            rows[holed] = np.where(missing, np.nan, rows[holed])
        return filtered, wanted

    def within_segment(self, sample: int, start: int, stop: int) -> tuple[int, int]:
        segment = np.searchsorted(self.edges, sample, "right")
        return max(start, int(self.edges[segment - 1])), min(stop, int(self.edges[segment]))

    def _bridged(self, rows: NDArray[np.intp], start: int, stop: int) -> NDArray[np.float32]:
        """These rows, with a straight line over each gap, or a level beside the ends of a long one.

        No sample further than one bridge's length from the span can change the result.
        """
        reach = max(self.kernel.behind, self.kernel.ahead)
        first, last = self.within_segment(start, start - 2 * reach - 2, stop + 2 * reach + 2)
        wide = self.recording.read([self.channels[row] for row in rows], first, last)
        for values in wide:
            usable = np.abs(values) < LARGEST
            known, gaps = np.flatnonzero(usable), np.flatnonzero(~usable)
            if not len(known):
                values[:] = 0
                continue
            after = np.searchsorted(known, gaps)
            left, right = known[np.maximum(after - 1, 0)], known[np.minimum(after, len(known) - 1)]
            share = (gaps - left) / np.maximum(right - left, 1)
            share = np.where(right - left > 2 * reach + 1, share.round(), share)
            values[gaps] = values[left] + share * (values[right] - values[left])
        return wide[:, start - first : stop - first]


def segment_edges(recording: Recording) -> NDArray[np.int64]:
    """The start of each unbroken segment, and the end of the last."""
    return np.unique(np.clip([0, *recording.breaks, recording.samples], 0, recording.samples))
