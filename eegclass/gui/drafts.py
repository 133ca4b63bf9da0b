"""Unsaved work, kept as project files in a folder of their own."""

import os
import time
import zlib
from pathlib import Path

import platformdirs

from eegclass.project.storage import SUFFIX, Project, save_project

DRAFTS_KEPT = 30


def drafts_folder() -> Path:
    return platformdirs.user_state_path("eegclass") / "unsaved"


def drafts() -> list[Path]:
    """Work that was never saved, whether the window closed or crashed. Newest first."""
    return sorted(drafts_folder().glob(f"*{SUFFIX}"), reverse=True)


def newer_draft(project: Path) -> Path | None:
    """Changes to a project that were neither saved nor discarded."""
    own = (draft for draft in drafts() if draft.stem.endswith(_tag(project)) and project.exists())
    return next((d for d in own if d.stat().st_mtime >= project.stat().st_mtime), None)


def _tag(project: Path | None) -> str:
    return f"{zlib.crc32(os.fsencode(project or os.urandom(8).hex())):08x}"


def new_draft(project: Path | None) -> Path:
    return drafts_folder() / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {_tag(project)}{SUFFIX}"


def title_of_draft(draft: Path) -> str:
    return f"Unsaved work of {draft.stem[:16].replace('.', ':')}"


def write_draft(project: Project, path: Path) -> tuple[()]:
    save_project(project, path)
    for old in drafts()[DRAFTS_KEPT:]:
        if old != path:
            old.unlink(missing_ok=True)
    return ()
