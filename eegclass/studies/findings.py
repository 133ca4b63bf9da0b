"""What a study shows, in sentences: its findings, how common the effect is, and its cautions."""

from collections.abc import Iterator
from dataclasses import replace

from eegclass.comparison import Cell
from eegclass.comparison.findings import findings
from eegclass.settings.fields import by_file
from eegclass.statistics import LEVEL
from eegclass.statistics.prevalence import Prevalence, prevalence
from eegclass.studies.plan import Plan, in_class
from eegclass.studies.results import Study
from eegclass.words import counted, listed, merged_notes, natural

SAME_END = 0.02  # seconds by which the ends of trials may differ without a note


def with_findings(study: Study) -> Study:
    notes = [*study.plan.notes, *study.notes, *_cautions(study)]
    notes += merged_notes({outcome.subject: outcome.notes for outcome in study.outcomes})
    found = {
        column: replace(each, warnings=(*study.outcomes[0].confounds, *each.warnings))
        for column, each in findings(study, study.pairs).items()
    }
    prevalence = on_prevalence(study, study.headline_cell)
    return replace(study, findings_by_column=found, notes=tuple(notes), prevalence=prevalence)


def _cautions(study: Study) -> Iterator[str]:
    if study.between:
        return
    outcomes, count = study.outcomes, len(study.outcomes)
    if advice := on_order(study):
        yield advice
    elif count == 1:
        yield "There is one participant, so there is no group test. Check the grouping."
    if study.testable and study.smallest_p > LEVEL:
        yield (
            f"With {count} participants, p is at least {study.smallest_p:.3g} and cannot "
            f"reach {LEVEL}. A group test needs {6 if study.across else 5} or more."
        )
    elif study.testable and count < 6:
        yield f"With {count} participants, a two-sided test cannot reach {LEVEL}. It needs 6."
    if len({frozenset(c.name.casefold() for c in o.channels) for o in outcomes}) > 1:
        yield (
            "Participants differ in their channels. A channel's numbers come from those who have "
            'it, and "all" means all of a participant\'s own.'
        )
    ends = [record.window[1] for record in study.records]
    if max(ends) - min(ends) > SAME_END:
        yield (
            f"Trials end between {min(ends):.3g} and {max(ends):.3g} s, as each participant's "
            "shortest event does. Set the trial end to give all the same."
        )


def prevalence_of(study: Study, cell: Cell) -> Prevalence | None:
    """Over those whose own test could have been significant. It needs independent models."""
    if study.plan.design != "within":
        return None
    p = [
        each.evidence.p
        for each in study.individuals(cell)
        if each.evidence.p is not None and 1 / (each.outcome.permutations + 1) <= LEVEL
    ]
    return prevalence(sum(own <= LEVEL for own in p), len(p)) if len(p) > 1 else None


def on_prevalence(study: Study, cell: Cell) -> str:
    if not (found := prevalence_of(study, cell)):
        return ""
    verb = "is" if found.significant == 1 else "are"
    return (
        f"{found.significant} of {counted(found.tested, 'tested participant')} {verb} above chance "
        f'on their own, with "{cell.channels}" ({cell.features}). So the effect would be found in '
        f"about {found.share:.0%} of such people "
        f"(95% interval {found.low:.0%} to {found.high:.0%})."
    )


def on_order(study: Study) -> str:
    """With one block for each class, as with eyes open and then closed: what can still be tested.

    It names the design that has a test, and what that test assumes. It is empty if all is well.
    """
    confounded = [outcome.subject for outcome in study.outcomes if outcome.confounded]
    if not confounded or study.between:
        return ""
    text = f"Class and time are confounded in {listed(confounded, 3)}"
    if study.across:
        text += ". This test assumes"
    else:
        text += (
            ", so the group has no interval or p-value. Models that are trained on other "
            "participants can be tested (--design across). That test assumes"
        )
    text += " that the order of the classes was varied between participants."
    if order := shared_order(study.plan):
        return (
            f'{text} By the numbers of the runs it was not: everyone had "{order[0]}" first. So '
            "anything that changes with time in everyone, such as tiredness, could explain "
            "a result."
        )
    return f"{text} If it was the same for everyone, time could explain a result."


def shared_order(plan: Plan) -> tuple[str, ...]:
    """The classes in everyone's order, if files are classes and their run numbers show just one."""
    if not by_file(plan.request.settings.class_from) or not all(run.run for run in plan.runs):
        return ()
    orders = set()
    for participant in plan.participants:
        runs = [run for run in plan.runs if run.subject == participant.subject]
        if len({run.run for run in runs}) < len(runs):  # each task counts its own runs
            return ()
        runs.sort(key=lambda run: natural(run.run))
        specs = [spec for run in runs for spec in plan.request.classes if in_class(run, spec)]
        if len(order := tuple(dict.fromkeys(specs))) == len(plan.request.classes):
            orders.add(order)
    return tuple(spec.partition("=")[0] for spec in orders.pop()) if len(orders) == 1 else ()
