"""Classify every channel and print the table of AUCs. Several files are pooled."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from eegclass import work
from eegclass.cli.options import add_analysis, add_recordings, request_from, require_out
from eegclass.questions import QUESTIONS, question
from eegclass.settings import Request

if TYPE_CHECKING:
    from eegclass.analysis import Comparison, Pipeline
    from eegclass.questions.answer import Focus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "eegclass run FILE... [--classes A B] [options] [--report] [--out DIR]"
    parser.add_argument("--out", type=Path, metavar="DIR", help="Write tables and figures here.")
    parser.add_argument("--report", action="store_true", help="Write report.html there too.")
    add_recordings(parser)
    add_analysis(parser)
    further = parser.add_argument_group("further results")
    for flag, word, about in [
        ("--ask", "QUESTION", f"Write their figures and tables too: {', '.join(QUESTIONS)}."),
        ("--tables", "NAME", "Write more tables, such as folds, curves, features or summary.tex."),
        ("--rows", "ROW", "The rows that --ask and --save-model are about."),
    ]:
        further.add_argument(flag, nargs="+", action="extend", default=[], metavar=word, help=about)
    further.add_argument(
        "--save-model", type=Path, metavar="FILE", help="Save a model for eegclass apply."
    )


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    require_out(arguments, "report", "ask", "tables")
    for name in arguments.ask:
        question(name)
    request = request_from(arguments)

    from eegclass.cli.terminal import print_comparison, progress_bar
    from eegclass.export.folder import check_out, write_folder
    from eegclass.export.offers import table_files
    from eegclass.questions.answer import Focus

    if out:
        check_out(request, out, arguments.report)
    pipeline, table = _compare(request, bool(arguments.ask))
    focus = Focus.on(table, pipeline, arguments.rows)
    try:
        print_comparison(table)
    finally:  # a closed pipe must not cost the files
        with progress_bar():
            if arguments.save_model:
                from eegclass.questions.model import save

                save(focus, arguments.save_model)
            if out:
                more = table_files(arguments.tables, table, pipeline)
                more |= _answers(arguments.ask, focus)
                write_folder(table, out, pipeline, arguments.report, more)
    if arguments.save_model:
        print(f'Saved the model of "{focus.row.name}", {focus.features}, as {arguments.save_model}')
    if out:
        print(f"Wrote the {'report, ' * arguments.report}tables and figures to {out}")


def _compare(request: Request, questions_follow: bool) -> tuple["Pipeline", "Comparison"]:
    from eegclass.analysis import Cache, Pipeline
    from eegclass.analysis.cache import FOR_QUESTIONS
    from eegclass.analysis.full import full_comparison
    from eegclass.cli.terminal import progress_bar

    pipeline = Pipeline(request, Cache(FOR_QUESTIONS * questions_follow))
    with progress_bar():
        return pipeline, work.last(full_comparison(pipeline))


def _answers(names: Sequence[str], focus: "Focus") -> dict[str, bytes]:
    from eegclass.export.saving import named_files

    files: dict[str, bytes] = {}
    for name in names:
        answer = question(name).last_answer(focus)
        files |= named_files(answer.tables, answer.figures)
    return files
