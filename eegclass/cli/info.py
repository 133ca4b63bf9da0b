"""Describe a recording: its rate, channels and events, as eegclass reads them."""

import argparse
import json
from pathlib import Path

from eegclass.cli.options import add_settings, request_from
from eegclass.settings import Reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="Print JSON, for scripts.")
    add_settings(parser, "reading")


def run(arguments: argparse.Namespace) -> None:
    from eegclass.cli.terminal import print_notes
    from eegclass.recordings import describe, open_recording

    (reading,) = request_from(arguments).settings.only(Reading).for_each(1)
    recording = open_recording(arguments.file, reading)
    facts = describe(recording)
    if arguments.json:
        print(json.dumps(facts, indent=2))
        return
    amplitude = facts["amplitude_uv"]
    lines = {
        "Sampling rate": f"{recording.rate:g} Hz",
        "Duration": f"{recording.duration:g} s",
        f"EEG ({len(facts['channels'])})": ", ".join(facts["channels"]),
        "Not EEG": ", ".join(f"{c.name} ({c.kind})" for c in recording.channels if c.kind != "eeg"),
        "Amplitude": "" if amplitude is None else f"{amplitude:.3g} µV (median SD)",
        "Events": ", ".join(f"{name} ({count})" for name, count in facts["events"].items()),
        "Event fields": ", ".join(recording.fields),
    }
    print(recording.name)
    for title, text in lines.items():
        print(f"  {title:<14} {text or 'none'}")
    print_notes(facts["notes"])
