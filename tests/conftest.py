import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # without a screen, Qt for Windows finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = Path(os.environ.get("EEGCLASS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "expected.tsv").exists():
        pytest.skip("the real recordings are absent: set EEGCLASS_DATA to their folder")
    return folder


@pytest.fixture
def may_link(tmp_path_factory):
    """For tests that make a symbolic link."""
    folder = tmp_path_factory.mktemp("link")
    try:
        (folder / "link").symlink_to(folder)
    except OSError:
        pytest.skip("Windows lets only privileged users make links")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The simulated recordings: an evoked response, a change in power, and no effect."""
    from eegclass.recordings import demo_recordings

    return demo_recordings(tmp_path_factory.mktemp("demo"))
