"""One analysis over every participant, and what holds for the group."""

from eegclass.studies.listing import find_study
from eegclass.studies.plan import Participant, Plan, plan_study
from eegclass.studies.results import GroupResult, Outcome, Study
from eegclass.studies.running import run_study, workers_for
from eegclass.studies.store import Store, usual_store
from eegclass.studies.workers import Workers

__all__ = [
    "GroupResult",
    "Outcome",
    "Participant",
    "Plan",
    "Store",
    "Study",
    "Workers",
    "find_study",
    "plan_study",
    "run_study",
    "usual_store",
    "workers_for",
]
