"""Classify every channel and print the table of AUCs. Several files are pooled."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from eegclass import work
from eegclass.cli.options import (
    Refusals,
    add_analysis,
    add_questions,
    add_recordings,
    request_from,
    require_out,
)
from eegclass.questions import question

if TYPE_CHECKING:
    from eegclass.comparison import Comparison
    from eegclass.questions.answer import Focus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "eegclass run FILE... [--classes A B] [options] [--report] [--out DIR]"
    parser.add_argument("--out", type=Path, metavar="DIR", help="Write tables and figures here.")
    parser.add_argument("--report", action="store_true", help="Write report.html there too.")
    add_recordings(parser)
    add_analysis(parser)
    further = parser.add_argument_group("further results")
    add_questions(further, "The rows that --ask and --save-model are about.")
    about = "The time of the scalp maps of --ask butterfly."
    further.add_argument("--moment", type=float, metavar="SECONDS", help=about)
    about = "Write more tables, such as folds, curves, features or summary.tex."
    further.add_argument(
        "--tables", nargs="+", action="extend", default=[], metavar="NAME", help=about
    )
    further.add_argument(
        "--save-model", type=Path, metavar="FILE", help="Save a model for eegclass apply."
    )


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    require_out(arguments, "report", "ask", "tables")
    for name in arguments.ask:
        question(name)
    request = request_from(arguments)

    from eegclass.cli.terminal import print_results, progress_bar
    from eegclass.comparison import Cache, Comparison, Pipeline
    from eegclass.comparison.cache import FOR_QUESTIONS
    from eegclass.comparison.steps import full_comparison
    from eegclass.output.tables import table_file_name
    from eegclass.questions.answer import Focus

    if out:
        from eegclass.output.folder import check_out

        check_out(request, out, arguments.report, map(table_file_name, arguments.tables))
    if arguments.save_model:
        from eegclass.saved_models.format import require_model_place

        require_model_place(arguments.save_model)
    pipeline = Pipeline(request, Cache(FOR_QUESTIONS))
    with progress_bar():
        if arguments.rows:  # refuse an unknown one before anything is classified
            Focus.on(Comparison(request, pipeline.design, pipeline.rows), pipeline, arguments.rows)
        table = work.last(full_comparison(pipeline))
    focus = Focus.on(table, pipeline, arguments.rows, moment=arguments.moment)
    try:
        print_results(table)
    finally:  # a closed pipe must not cost the files
        with progress_bar():
            said = _write(arguments, table, focus)
    if said:
        print(said)
    if out:
        print(f"Wrote the {'report, ' if arguments.report else ''}tables and figures to {out}")


def _write(arguments: argparse.Namespace, table: "Comparison", focus: "Focus") -> str:
    """A model, a further table or a question that is refused does not cost the other files.

    Returns what to say of the answers and of the saved model.
    """
    from eegclass.cli.terminal import answer_lines
    from eegclass.output.tables import table_files

    more: dict[str, bytes] = {}
    answers, refusals, saved = [], Refusals(), ""
    if arguments.save_model:
        from eegclass.saved_models.saving import save, saved_sentence

        with refusals.optional():
            saved = saved_sentence(focus, save(focus, arguments.save_model), arguments.save_model)
    for name in arguments.tables:
        with refusals.optional():
            more |= table_files([name], table, focus.pipeline)
    for name in arguments.ask:
        with refusals.optional():
            answers.append(question(name).last_answer(focus))
    if arguments.out:
        from eegclass.output.folder import write_folder

        write_folder(table, arguments.out, focus.pipeline, arguments.report, more, answers=answers)
    refusals.raise_any(arguments.out)
    return "\n".join([*answer_lines(answers), saved]).rstrip()
