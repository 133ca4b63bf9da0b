"""report.html: one file with everything in it."""

import base64
import platform
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eegclass import __version__, work
from eegclass.export.references import references
from eegclass.export.table import Table
from eegclass.figures.composite import Composite
from eegclass.figures.marks import Figure
from eegclass.files import checksum, reading, resource
from eegclass.settings import Settings
from eegclass.settings.model import spoken
from eegclass.words import listed

REPORT = "report.html"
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

    The references are those that `methods` cites in the words of `REFERENCES`.
    """
    page = template("report.html").render(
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

    rows = [(name, spoken(value)) for name, value in settings if value not in (None, ())]
    return Table("settings", ("setting", "value"), sorted(rows))


def _versions() -> str:
    libraries = [f"{name} {version(name)}" for name in LIBRARIES]
    return listed([f"eegclass {__version__}", f"Python {platform.python_version()}", *libraries])


@cache
def template(name: str) -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template(name)
