"""Flags, derived from the settings."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eegclass import work
from eegclass.errors import InputError
from eegclass.questions import QUESTIONS
from eegclass.settings import GROUPS, PRESETS, Request, Settings
from eegclass.settings.file import make_request
from eegclass.settings.model import shape_of
from eegclass.settings.request import MARK_OPTIONS


def add_settings(parser: argparse.ArgumentParser, *titles: str) -> None:
    for title in titles:
        group = parser.add_argument_group(title)
        for name, field in GROUPS[title].model_fields.items():
            shape = shape_of(field)
            flag: dict[str, Any] = {"help": (field.description or "").replace("%", "%%")}
            if shape.switch:
                flag["action"] = argparse.BooleanOptionalAction
            else:
                words = shape.words or ("{" + ",".join(shape.choices) + "}",)
                flag["metavar"] = words if len(words) > 1 else words[0]
                if shape.length is None:
                    flag |= {"nargs": "+", "action": "extend"}
                elif shape.length > 1:
                    flag["nargs"] = shape.length
            group.add_argument("--" + name.replace("_", "-"), **flag)


def add_analysis(parser: argparse.ArgumentParser) -> None:
    """The options that `run` and `study` share."""
    # argparse takes a word for a value if it looks like a negative number. Classes such as -45°
    # should pass too, and -h is the only flag with a single dash.
    parser._negative_number_matcher = re.compile("-[^-]")
    parser.add_argument(
        "--classes",
        nargs="+",
        action="extend",
        metavar="CLASS",
        help="The events to tell apart, the positive one last. left=T1,T3 merges events.",
    )
    parser.add_argument("--preset", metavar="NAME", help=f"One of {', '.join(PRESETS)}.")
    parser.add_argument(
        "--settings", type=Path, metavar="FILE", help="A settings.toml to start from."
    )
    add_settings(parser, *GROUPS)


def add_recordings(parser: argparse.ArgumentParser) -> None:
    """The recordings of one analysis, and the options that name particular ones."""
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--test",
        "--test-files",
        dest="test_files",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE",
        help="Train on the other recordings and test on these, instead of cross-validating.",
    )
    parser.add_argument(
        "--bad-trials",
        nargs="+",
        action="append",
        metavar=("FILE", "ONSET"),
        help="Drop the trials of a recording with these onsets, in seconds as in scores.csv.",
    )
    for verb in "keep", "remove":
        parser.add_argument(
            f"--{verb}-components",
            nargs="+",
            action="append",
            metavar=("FILE", "NUMBER"),
            help=f"With --eyes ica: {verb} these components of a recording, counted from 1.",
        )


def request_from(arguments: argparse.Namespace) -> Request:
    known = {*Settings.model_fields, *Request.model_fields, "preset"}
    options = {name: value for name, value in vars(arguments).items() if name in known}
    if "test_files" not in options:
        return make_request(**options)
    from eegclass.recordings.finding import request_for

    for name in MARK_OPTIONS:
        for file, *values in getattr(arguments, name) or ():
            if not values:
                what = "trial" if name == "bad_trials" else "component"
                how = "onsets" if name == "bad_trials" else "numbers"
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} {file} names no {what}. Give a file, then {how}.")
            options.setdefault(name, {}).setdefault(file, []).extend(values)
    return request_for(**options)


def require_out(arguments: argparse.Namespace, *flags: str) -> None:
    for flag in flags:
        if getattr(arguments, flag) and not arguments.out:
            raise InputError(f"--{flag} needs a folder to write to. Add --out DIR.")


def add_questions(group: argparse._ActionsContainer, about_rows: str) -> None:
    for flag, word, about in [
        ("--ask", "QUESTION", f"Write their figures and tables too: {', '.join(QUESTIONS)}."),
        ("--rows", "ROW", about_rows),
    ]:
        group.add_argument(flag, nargs="+", action="extend", default=[], metavar=word, help=about)


class Refusals:
    """A further result that is refused does not cost the others, so its message waits."""

    def __init__(self) -> None:
        self._messages: list[str] = []

    @contextmanager
    def optional(self) -> Iterator[None]:
        try:
            with work.plain_failures():
                yield
        except InputError as error:
            self._messages.append(str(error))

    def raise_any(self, out: Path | None) -> None:
        if self._messages:
            rest = [f"The other results are in {out}."] if out else []
            raise InputError("\n".join([*self._messages, *rest]))
