"""The tabs of the window. A new view is one file and one line here."""

from collections.abc import Callable
from functools import partial

from eegclass.gui.session import Session
from eegclass.gui.views.compare import CompareView
from eegclass.gui.views.model import ModelView
from eegclass.gui.views.pinned import PinnedView
from eegclass.gui.views.questions import QuestionView
from eegclass.gui.views.signals import SignalsView
from eegclass.gui.views.study import StudyView
from eegclass.gui.views.view import View
from eegclass.questions import TOPICS

VIEWS: dict[str, Callable[[Session], View]] = {
    "Compare": CompareView,
    "Signals": SignalsView,
    **{title: partial(QuestionView, topic=topic) for topic, title in TOPICS.items()},
    TOPICS["model"]: ModelView,
    "Pinned": PinnedView,
    "Study": StudyView,
}
