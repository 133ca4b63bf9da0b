"""One analysis over every participant, and what holds for the group."""

from eegclass.analysis.study.listing import find_study
from eegclass.analysis.study.plan import Participant, Plan, plan_study
from eegclass.analysis.study.results import Outcome, Study, Summary
from eegclass.analysis.study.running import run_study
from eegclass.analysis.study.store import Store, usual_store
from eegclass.analysis.study.workers import Workers, workers_for

__all__ = [
    "Outcome",
    "Participant",
    "Plan",
    "Store",
    "Study",
    "Summary",
    "Workers",
    "find_study",
    "plan_study",
    "run_study",
    "usual_store",
    "workers_for",
]
