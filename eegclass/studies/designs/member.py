"""One participant of a model that spans participants, and what a worker reads of them.

No signal is kept or sent: whoever needs a participant's trials cuts them from the recordings.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eegclass.comparison.control_features import Values, control_features
from eegclass.errors import InputError
from eegclass.features.covariance import covariance
from eegclass.files import Stamp
from eegclass.recordings import Recording
from eegclass.settings import Request
from eegclass.studies.participant import Attempt, run_digests, with_usable_runs
from eegclass.studies.plan import Participant
from eegclass.studies.workers import Made
from eegclass.trials import Trials, cut_to_score, cut_trials

Controls = dict[str, Values | str]  # the features of each control, or why it has none


@dataclass(frozen=True)
class Cutting:
    labelled: bool  # the trials have classes of their own
    rate: float | None = None  # to resample to

    def trials(self, recordings: Sequence[Recording], request: Request) -> Trials:
        if self.labelled and not self.rate:
            return cut_trials(recordings, request)
        return cut_to_score(recordings, request, rate=self.rate)


@dataclass(frozen=True, eq=False)
class Member:
    participant: Participant
    cutting: Cutting
    trials: Trials  # without their signal; in a cohort, of the channels and samples that all have
    usable: tuple[str, ...]  # channels, classified or not; in a cohort, those that all have
    digests: tuple[str, ...]  # of each run's trials, to know a copy by
    recorded_rate: float  # the lowest of their runs
    recorded_seconds: float
    notes: tuple[str, ...] = ()
    read: tuple[Stamp, ...] = ()

    @property
    def subject(self) -> str:
        return self.participant.subject

    def signal(self) -> Values:
        """(channels, trials, samples)."""
        data = self._reopened(lambda request, recordings, cut: _only(cut, self.trials.names).data)
        return data[:, :, : self.trials.data.shape[2]]

    def summary(self, trials: int) -> tuple[NDArray[np.float64], Values]:
        """The covariance of the channels, and so many trials, drawn by a fixed seed."""
        signal = self.signal()
        drawn = np.random.default_rng(0).permutation(signal.shape[1])[:trials]
        return covariance(signal, np.arange(signal.shape[1])), signal[:, drawn]

    def controls(self) -> Controls:
        """From the usable channels in their order, so that everyone has the same features."""

        def measure(request: Request, recordings: list[Recording], _: Trials) -> Controls:
            def cut(**settings: object) -> Trials:
                own = request.but(settings=request.settings.but(**settings))
                again = self.cutting.trials(recordings, own)
                return _only(again, self.usable if "channels" in settings else self.trials.names)

            described = [self._with_usable_channels(each) for each in recordings]
            return control_features(described, self.trials, cut)

        return self._reopened(measure)

    def _with_usable_channels(self, recording: Recording) -> Recording:
        channels = {channel.name: channel for channel in recording.channels}
        return replace(recording, channels=tuple(channels[n] for n in self.usable if n in channels))

    def _reopened(self, make: Callable[[Request, list[Recording], Trials], Made]) -> Made:
        """Call `make` on the runs that were usable at first, and on their trials."""

        def cut_and_make(request: Request, recordings: list[Recording]) -> Made | None:
            cut = self.cutting.trials(recordings, request)
            same = np.array_equal(cut.onset, self.trials.onset)
            return make(request, recordings, cut) if same else None

        attempt = with_usable_runs(self.participant, cut_and_make)
        if attempt.made is None or attempt.read != self.read:
            raise InputError(
                f"The recordings of {self.subject} changed or could not be read again while the "
                "study ran. Run it again."
            )
        return attempt.made


def survey(participant: Participant, cutting: Cutting) -> Attempt[Member]:
    """What a participant has, without the signal itself."""

    def describe(request: Request, recordings: list[Recording]) -> Member:
        trials = cutting.trials(recordings, request)
        good = [{c.name for c in each.channels if not c.bad} for each in recordings]
        others = set.intersection(*good) - {*trials.left_out, *trials.names}
        return Member(
            participant=participant,
            cutting=cutting,
            trials=trials.without_signal(),
            usable=(*trials.names, *sorted(others)),
            digests=run_digests(trials),
            recorded_rate=min(each.rate for each in recordings),
            recorded_seconds=sum(each.duration for each in recordings),
        )

    attempt = with_usable_runs(participant, describe)
    if not (member := attempt.made):
        return attempt
    notes = attempt.notes + member.trials.notes
    return replace(attempt, made=replace(member, notes=notes, read=attempt.read))


def _only(trials: Trials, names: Sequence[str]) -> Trials:
    """Those of these channels that the trials have, in this order."""
    picks = [trials.names.index(name) for name in names if name in trials.names]
    channels = tuple(trials.channels[pick] for pick in picks)
    return replace(trials, data=trials.data[picks], channels=channels)
