"""Run one analysis over every participant, and test the group.

The exit status is 3 if a run or a participant had to be left out. The rest is still written.
"""

import argparse
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from eegclass import work
from eegclass.cli.options import Refusals, add_analysis, add_questions, request_from, require_out
from eegclass.settings.file import make_choices
from eegclass.settings.request import StudyChoices
from eegclass.words import counted, listed
from eegclass.work import Watcher

if TYPE_CHECKING:
    from eegclass.studies import Plan

PARTIAL = 3  # the exit status
MOST_PRINTED = 8  # participants whose files are printed above the results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "eegclass study FOLDER [--include GLOB] [--classes A B] [options] --out DIR"
    about = "A folder, a BIDS dataset, a table of files, or the recordings themselves."
    parser.add_argument("sources", nargs="+", type=Path, metavar="FOLDER", help=about)
    about = "Write tables and figures here. The same command resumes a run that was stopped."
    parser.add_argument("--out", type=Path, metavar="DIR", help=about)
    parser.add_argument("--report", action="store_true", help="Write report.html too.")
    group = parser.add_argument_group("study")
    for flags, word, about in [
        (["--include"], "GLOB", "Use only files whose name or relative path matches."),
        (["--tasks", "--task"], "TASK", "Use only these tasks."),
        (["--runs", "--run"], "RUN", "Use only these runs."),
        (["--groups"], "CLASS", "The two classes of participants, the positive one last."),
    ]:
        group.add_argument(*flags, nargs="+", action="extend", metavar=word, help=about)
    group.add_argument("--list", action="store_true", help="Print the grouping, and stop.")
    group.add_argument(
        "--design",
        metavar="{within,across,between}",
        help="Models within each participant (default); across participants, leaving each out in "
        "turn; or between classes of participants.",
    )
    about = 'The column with the participants\' classes, or "folder". Implies --design between.'
    group.add_argument("--group-by", metavar="COLUMN", help=about)
    about = "The table with that column. Default: participants.tsv."
    group.add_argument("--participants", type=Path, metavar="FILE", help=about)
    about = "Compare only participants who share their value in this column, such as a site."
    group.add_argument("--hold-fixed", metavar="COLUMN", help=about)
    about = "Participants to work on at once. Default: one for each core."
    group.add_argument("--jobs", type=int, metavar="N", help=about)
    group.add_argument("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
    add_analysis(parser)
    further = parser.add_argument_group("further results")
    add_questions(further, "The rows that --ask is about.")
    about = "Test against the earlier study in this folder, paired over participants."
    further.add_argument("--against", type=Path, metavar="DIR", help=about)


def run(arguments: argparse.Namespace) -> int:
    from eegclass.cli.terminal import answer_lines, print_results
    from eegclass.output.against import against_earlier, read_earlier
    from eegclass.output.folder import check_out, write_folder
    from eegclass.studies import find_study, plan_study, run_study
    from eegclass.studies.asking import ask_group, require_answerable

    out, request = arguments.out, request_from(arguments)
    require_out(arguments, "report", "ask")
    given = {name: v for name, v in vars(arguments).items() if name in StudyChoices.model_fields}
    files, choices = find_study(arguments.sources, make_choices(arguments.settings, **given))
    plan = plan_study(request.but(files=files), choices)
    if arguments.list:
        _print_grouping(plan, len(plan.participants))
        _print_notes(plan)
        return 0
    require_answerable(plan, arguments.ask)
    earlier = read_earlier(arguments.against, plan, out) if arguments.against else None
    if out:
        check_out(plan, out, arguments.report)
    _print_notes(plan)  # before the wait, as they may call for other options
    study = _on_workers(partial(run_study, plan), arguments)
    answers, refusals = [], Refusals()
    for name in arguments.ask:
        with refusals.optional():
            ask = partial(ask_group, study, name, rows=arguments.rows)
            answers.append(_on_workers(ask, arguments))
    if earlier:
        with refusals.optional():
            answers.append(against_earlier(study, earlier))
    try:
        _print_grouping(study.plan, MOST_PRINTED)
        if study.reused:
            print(f"Took {counted(study.reused, 'participant')} from an earlier run.")
        print()
        print_results(study)
        for line in answer_lines(answers):
            print(line)
    finally:  # a closed pipe must not cost the files
        if out:
            write_folder(study, out, report=arguments.report, answers=answers)
    if out:
        print(f"Wrote the {'report, ' if arguments.report else ''}tables and figures to {out}")
    for subject, problem in study.problems:
        print(f"{subject}: {problem}", file=sys.stderr)
    if study.problems:
        print(study.shortfall, file=sys.stderr)
    left_out = [text for answer in answers for text in answer.left_out]
    for text in left_out:
        print(text, file=sys.stderr)
    refusals.raise_any(out)
    return PARTIAL if study.problems or left_out else 0


class _Log(Watcher):
    """Where no bar can show, as in a cluster's log: a line whenever a participant is done."""

    def milestone(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


def _on_workers(
    start: Callable[..., Generator[work.Outcome]], arguments: argparse.Namespace
) -> work.Outcome:
    from eegclass.cli.terminal import progress_bar
    from eegclass.studies import usual_store, workers_for

    workers = workers_for(arguments.jobs, arguments.scheduler)
    steps = start(workers, usual_store(arguments.out))
    with workers, work.watched_by(_Log()), progress_bar(), closing(steps):
        return work.last(steps)


def _print_notes(plan: "Plan") -> None:
    for note in plan.notes:
        print(f"Note: {note}", file=sys.stderr)


def _print_grouping(plan: "Plan", most: int) -> None:
    from eegclass.studies.naming import common_folder, folders_of

    root = common_folder([run.file for run in plan.runs])
    for each in plan.participants[:most]:
        paths = (Path(*folders_of(file, root), file.name) for file in each.request.files)
        files = listed((path.as_posix() for path in paths), 100)
        name = f"{each.subject} ({each.group})" if each.group else each.subject
        print(f"{name}: {files}")
    if more := len(plan.participants[most:]):
        print(f"and {counted(more, 'more participant')}; --list prints them all.")
