"""Further questions about a table. The window, the command line and Python all ask these.

A new question is one function and one line here. Its module loads when it is first asked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eegclass import work
from eegclass.errors import one_of
from eegclass.settings.catalogue import load

if TYPE_CHECKING:
    from eegclass.questions.answer import Answer, Focus
    from eegclass.questions.group import Group


@dataclass(frozen=True)
class Question:
    topic: str  # the tab that offers it
    function: str  # "module:function" in this package
    title: str
    reads: str  # the attributes of the focus that the answer depends on
    explanation: str
    group_rule: str = "group:mean"  # how participants are summed up; empty if they cannot be
    plain_rows: bool = False  # `focus.plain` may stand in for the rows, which the answer then says

    def answer(self, focus: "Focus") -> "Iterator[Answer]":
        """Ever fuller answers. The last is complete."""
        from eegclass.questions.answer import with_stand_in

        for answer in load(f"questions.{self.function}")(focus):
            yield with_stand_in(answer, focus) if self.plain_rows else answer

    def last_answer(self, focus: "Focus") -> "Answer":
        return work.last(self.answer(focus))

    def sum_up(self, group: "Group") -> "Answer":
        return load(f"questions.{self.group_rule}")(group)


TOPICS = {
    "data": "Data",
    "compare": "Compare",
    "when-and-where": "When and where",
    "models": "Models",
}

QUESTIONS = {
    "every-channel": Question(
        "compare",
        "every_channel:every_channel",
        "Every channel",
        "features rows",
        "The ROC curve and the AUC of each channel.",
        group_rule="every_channel:of_group",
    ),
    "evoked": Question(
        "when-and-where",
        "class_means:evoked",
        "Evoked responses",
        "rows target",
        "The average of each class at the selected channels, and their difference.",
        group_rule="class_means:evoked_of_group",
    ),
    "butterfly": Question(
        "when-and-where",
        "class_means:butterfly",
        "Butterfly and scalp",
        "rows target",
        "The averages of all channels. Click a moment for its scalp maps.",
        group_rule="class_means:butterfly_of_group",
    ),
    "spectra": Question(
        "when-and-where",
        "class_means:spectra",
        "Spectra",
        "rows target",
        "The mean power of each class at each frequency, and their difference.",
        group_rule="class_means:spectra_of_group",
    ),
    "time-frequency": Question(
        "when-and-where",
        "time_frequency:power",
        "Power over time",
        "rows target",
        "How power rises and falls after the event, at each frequency.",
        group_rule="time_frequency:power_of_group",
    ),
    "channel-time": Question(
        "when-and-where",
        "time_maps:channel_time",
        "Channel × time",
        "",
        "When each channel tells the classes apart. Click a cell for its curve.",
    ),
    "channel-band": Question(
        "when-and-where",
        "time_maps:channel_band",
        "Channel × band",
        "",
        "At which frequency each channel tells the classes apart. Click a cell for its curve.",
    ),
    "time-frequency-auc": Question(
        "when-and-where",
        "time_frequency:auc",
        "Time × frequency",
        "rows",
        "When, and at which frequency, the power of a channel tells the classes apart.",
    ),
    "time-course": Question(
        "when-and-where",
        "time_maps:course",
        "Time course",
        "row",
        "The row's channels together, at each moment. Click a moment for its curve.",
        plain_rows=True,
    ),
    "generalisation": Question(
        "when-and-where",
        "time_maps:generalisation",
        "Temporal generalisation",
        "row",
        "Models trained at one time and tested at another. Click a cell for its curve.",
        plain_rows=True,
    ),
    "search": Question(
        "when-and-where",
        "search:search",
        "Fewest channels",
        "features",
        "Channels are added one by one, each chosen inside the training folds.",
        group_rule="search:of_group",
    ),
    "relevance": Question(
        "when-and-where",
        "relevance:relevance",
        "Single features",
        "features target",
        "How closely each feature follows the class, over all trials. It is no test.",
        group_rule="relevance:of_group",
    ),
    "experts": Question(
        "models",
        "experts:experts",
        "Experts",
        "features",
        "The combined model weighs a few experts, each of which looks for one kind of effect.",
        group_rule="experts:of_group",
    ),
    "classifiers": Question(
        "models",
        "classifiers:lineup",
        "Classifiers",
        "features row",
        "Each on the same folds, with its paired difference from logistic regression.",
        group_rule="classifiers:of_group",
        plain_rows=True,
    ),
    "components": Question(
        "models",
        "components:components",
        "Principal components",
        "features row",
        "How many components, fitted inside the folds, match the full data.",
        group_rule="components:of_group",
        plain_rows=True,
    ),
    "classes": Question(
        "compare",
        "classes:classes",
        "Classes one by one",
        "features row",
        "Each class against the rest, and which classes are taken for which.",
        group_rule="classes:of_group",
    ),
    "training": Question(
        "models",
        "overfitting:training",
        "Overfitting",
        "features rows",
        "A wide gap means that a model has learned its training trials by heart.",
        group_rule="overfitting:of_group",
        plain_rows=True,
    ),
    "learning-curve": Question(
        "models",
        "overfitting:learning",
        "Learning curve",
        "features rows",
        "If the held-out AUC still rises at the right, more trials would help.",
        group_rule="overfitting:of_group",
        plain_rows=True,
    ),
    "penalty": Question(
        "models",
        "overfitting:penalty",
        "Penalty",
        "features rows",
        "To read off the best C would flatter it. The setting Tune C chooses it in nested folds.",
        group_rule="overfitting:of_group",
        plain_rows=True,
    ),
    "patterns": Question(
        "models",
        "model:patterns",
        "Scalp patterns",
        "features row target",
        "Activation patterns say where the effect lies. A plain row also shows its weights.",
        group_rule="model:patterns_of_group",
        plain_rows=True,
    ),
    "weights": Question(
        "models",
        "model:weights",
        "Weights",
        "features row target",
        "Weights say how the model filters. Activation patterns say where the effect lies.",
        group_rule="model:weights_of_group",
        plain_rows=True,
    ),
    "equation": Question(
        "models",
        "model:equation",
        "Equation",
        "features row target trial",
        "Odds ratios in the features' own units, and one trial from features to probability.",
        group_rule="",
        plain_rows=True,
    ),
    "calibration": Question(
        "models",
        "calibration:calibration",
        "Calibration",
        "features row target",
        "Whether held-out trials that are given a probability p are of the class that often.",
        group_rule="calibration:of_group",
    ),
}


def question(name: str) -> Question:
    return QUESTIONS[one_of(QUESTIONS, name, "question")]
