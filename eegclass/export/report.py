"""report.html: one file with everything in it, and a result's display in a notebook."""

import base64
import platform
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eegclass import __version__, work
from eegclass.analysis import Comparison, Pipeline
from eegclass.export.methods import methods_text, references
from eegclass.export.pair_tables import pairs_table
from eegclass.export.table import Table
from eegclass.export.tables import auc_table, counts_table, dropped_table, headline_table
from eegclass.figures.composite import Composite, comparison_figure, table_legend
from eegclass.figures.marks import Figure
from eegclass.figures.roc import every_channel_figure
from eegclass.files import checksum, reading, resource
from eegclass.settings import Settings
from eegclass.words import counted, listed, p_text

LIBRARIES = "numpy", "scipy", "mne", "scikit-learn", "matplotlib"
MOST_OPEN_ROWS = 80  # a longer table starts folded


def render_report(
    title: str,
    findings: Sequence[str] = (),
    figures: Mapping[str, Figure | Composite] | None = None,
    tables: Mapping[str, Table] | None = None,
    notes: Sequence[str] = (),
    methods: str = "",
    files: Iterable[Path] = (),
    *,
    summary: str = "",
    settings: Settings | None = None,
) -> bytes:
    """Figures and tables are keyed by their captions. Of `files` it gives names and checksums.

    The references are those that `methods` cites in the words of `methods.REFERENCES`.
    """
    page = _template("report.html").render(
        title=title,
        summary=summary,
        findings=findings,
        figures={caption: _image(figure) for caption, figure in (figures or {}).items()},
        tables={caption: table for caption, table in (tables or {}).items() if table.rows},
        most_open_rows=MOST_OPEN_ROWS,
        notes=notes,
        methods=methods,
        references=references(methods),
        files=_checksums(files),
        settings=settings and _settings_table(settings),
        versions=_versions(),
    )
    return page.encode()


def comparison_report(
    table: Comparison, pipeline: Pipeline, more: Mapping[str, Figure | Composite] | None = None
) -> bytes:
    """The report on a complete table. `more` are further figures, by their captions."""
    design, features = table.design, table.main_features
    several = len(table.classifiers) > 1
    model = f" The classifier is {table.classifiers[0]}." * several
    figures: dict[str, Figure | Composite] = {
        "A: ROC curves, with the other channels in grey; a band is ± 1 SD over folds. "
        f"B: the AUC table. C: the AUC of each channel.{model}": comparison_figure(table),
        f"The ROC curve and the AUC of each channel.{model}": every_channel_figure(table, features),
    }
    tables = {
        table_legend(table): headline_table(table),
        "Every result, with its 95% interval and p-values where they are valid.": auc_table(table),
        "Trials kept and dropped.": counts_table(table),
        "Each dropped trial, by its onset in seconds.": dropped_table(table),
    }
    if pairs := valid_pairs(table):
        tables["Paired comparisons, a minus b."] = pairs if several else _without_classifier(pairs)
    on_disk = [r for r in pipeline.recordings if r.path.is_absolute()]
    return render_report(
        f"Which channels tell {listed(f'“{name}”' for name in design.trials.classes)} apart?",
        [*_best(table), *table.findings],
        figures | dict(more or {}),
        tables,
        table.notes,
        methods_text(table, pipeline),
        [part for recording in on_disk for part in (recording.path, *recording.parts)],
        summary=f"{listed(design.trials.files, 6)} · {design.summary}",
        settings=table.request.settings,
    )


def valid_pairs(table: Comparison) -> Table | None:
    """The paired comparisons, if the table has its statistics and the design allows any."""
    pairs = pairs_table(table) if table.evidence else None
    return pairs if pairs and pairs.rows else None


def notebook_html(table: Comparison) -> str:
    """For `_repr_html_`."""
    return _template("notebook.html").render(
        summary=f"{table.design.contrast} · {table.design.summary}",
        findings=table.findings,
        table=headline_table(table),
        legend=table_legend(table),
        notes=table.notes,
    )


def _without_classifier(pairs: Table) -> Table:
    """So that the p-values fit on the page."""
    kept = [n for n, name in enumerate(pairs.columns) if not name.startswith("classifier")]
    columns, *rows = ([row[n] for n in kept] for row in [pairs.columns, *pairs.rows])
    return Table(pairs.name, columns, rows)


def _best(table: Comparison) -> list[str]:
    """Which channels beat chance, if that was tested."""
    tested = {
        result: evidence.p_corrected
        for result in table.results
        if result.row.single
        and (evidence := table.evidence.get(result.cell))
        and evidence.p_corrected is not None
    }
    if not tested or table.luck is None:
        return []
    real = sorted((r for r in tested if table.evidence[r.cell].significant), key=lambda r: -r.auc)
    luck = f"By luck alone the best channel reaches {table.luck:.2f}."
    if not real:
        return [f"No single channel is above chance, corrected for the whole table. {luck}"]
    names, best = list(dict.fromkeys(result.row.name for result in real)), real[0]
    kind = "waveform and spectrum" if best.features == "both" else best.features
    model = f" with {best.classifier}" * (len(table.classifiers) > 1)
    return [
        f"{counted(len(names), 'channel')} of {len(table.design.trials.channels)} "
        f"{'is' if len(names) == 1 else 'are'} above chance, corrected for the whole table: "
        f"{listed(names)}. The highest AUC is {best.headline}, for the {kind} of "
        f"{best.row.name}{model} (corrected {p_text(tested[best])}). {luck}"
    ]


def _image(figure: Figure | Composite) -> str:
    from eegclass.export.drawing import figure_bytes

    work.checkpoint()
    return base64.b64encode(figure_bytes(figure, "svg")).decode()


def _checksums(files: Iterable[Path]) -> Table:
    paths, rows = list(dict.fromkeys(files)), []
    for number, path in enumerate(paths):
        work.progress("Computing checksums", number / len(paths))
        with reading(path):
            rows.append((path.name, checksum(path, work.checkpoint)))
    return Table("files", ("file", "SHA-256"), rows)


def _settings_table(settings: Settings) -> Table:
    def words(value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(words, value))
        return value.name if isinstance(value, Path) else str(value)

    rows = [(name, words(value)) for name, value in settings if value not in (None, ())]
    return Table("settings", ("setting", "value"), sorted(rows))


def _versions() -> str:
    libraries = [f"{name} {version(name)}" for name in LIBRARIES]
    return listed([f"eegclass {__version__}", f"Python {platform.python_version()}", *libraries])


@cache
def _template(name: str) -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)
