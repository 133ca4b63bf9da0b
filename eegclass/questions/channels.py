"""Which channels carry the effect."""

from collections.abc import Iterator

from eegclass.analysis.relevance import relevance_maps
from eegclass.analysis.search import forward_search
from eegclass.export.model_tables import relevance_table
from eegclass.export.table import Table
from eegclass.figures.every_channel import every_channel_figure
from eegclass.figures.relevance import relevance_figure
from eegclass.figures.search import search_figure
from eegclass.questions.answer import Answer, Focus


def every_channel(focus: Focus) -> Iterator[Answer]:
    selected = [row.name for row in focus.rows]
    yield Answer([every_channel_figure(focus.table, focus.features, selected)], of_rows=True)


def search(focus: Focus) -> Iterator[Answer]:
    for found in forward_search(focus.pipeline, focus.features, focus.classifier):
        steps = [(n, step.auc, step.sd) for n, step in enumerate(found.steps, 1)]
        orders = [
            (fold, place, name)
            for fold, order in enumerate(found.orders, 1)
            for place, name in enumerate(order, 1)
        ]
        tables = (
            Table("search", ("channel_count", "auc", "sd"), steps),
            Table("search-order", ("fold", "place", "channel"), orders),
        )
        yield Answer([search_figure(found)], tables, of_rows=True)


def relevance(focus: Focus) -> Iterator[Answer]:
    found = relevance_maps(focus.pipeline, focus.features, focus.target)
    yield Answer([relevance_figure(found)], [relevance_table(found)])
