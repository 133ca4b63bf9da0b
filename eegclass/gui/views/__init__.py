"""The tabs of the window and their pages. A new page is one file and one line here.

A question needs no line: it becomes a page of the tab that is its topic.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from eegclass.gui.session import Session
from eegclass.gui.views.compare import CompareView
from eegclass.gui.views.design import DesignView
from eegclass.gui.views.events import EventsView
from eegclass.gui.views.group_pins import GroupPinsView
from eegclass.gui.views.model import SavedModelView
from eegclass.gui.views.participants import ParticipantsView
from eegclass.gui.views.quality import CleaningView, ComponentsView, QualityView
from eegclass.gui.views.questions import QuestionView
from eegclass.gui.views.ranking import RankingView
from eegclass.gui.views.signals import SignalsView
from eegclass.gui.views.traces import TracesView
from eegclass.gui.views.view import View
from eegclass.questions import QUESTIONS, TOPICS

TABS = DATA, COMPARE, WHEN_AND_WHERE, MODELS, GROUP = (*TOPICS.values(), "Group")
SHORT_TITLES = {
    "evoked": "Evoked",
    "butterfly": "Butterfly",
    "time-frequency": "Power",
    "generalisation": "Generalisation",
}


class Page(NamedTuple):
    tab: str
    title: str
    view: Callable[[Session], View]
    about: str = ""
    short: str = ""  # for its button, where the titles of its tab do not fit on one line


def _questions() -> list[Page]:
    pages = []
    for name, each in QUESTIONS.items():
        view, short = partial(QuestionView, name=name), SHORT_TITLES.get(name, "")
        pages.append(Page(TOPICS[each.topic], each.title, view, each.explanation, short))
    return pages


PAGES = [
    Page(DATA, "Traces", TracesView),
    Page(DATA, "Events", EventsView),
    Page(DATA, "Trials", SignalsView),
    Page(DATA, "Quality", QualityView),
    Page(DATA, "Cleaning", CleaningView),
    Page(DATA, "ICA", ComponentsView),
    Page(COMPARE, "Answer", CompareView),
    *_questions(),
    Page(MODELS, "Save and apply", SavedModelView),
    Page(GROUP, "Participants", ParticipantsView),
    Page(GROUP, "Ranking", RankingView),
    Page(GROUP, "Group pins", GroupPinsView),
    Page(GROUP, "Design", DesignView),
]
