import numpy as np
import pytest

from benchmarks.artefacts import experiment
from eegclass import work
from eegclass.comparison.control_features import EYE_BANDS
from eegclass.comparison.steps import full_comparison
from tests.comparison.planting import pipeline_of, planted


def test_a_gain_that_one_channel_gives_is_not_put_down_to_combining():
    random = np.random.default_rng(0)

    def flicker(label, times):
        """The combined model has an expert for a narrow peak, which a wide band dilutes."""
        return np.outer([0, label, 0, 0], 3 * np.sin(2 * np.pi * (22 * times + random.random())))

    recording = planted(flicker, trials=160)
    pipeline = pipeline_of(recording, tmax=2, features="spectrum", permutations=0)
    table = work.last(full_comparison(pipeline))
    alone = work.last(full_comparison(pipeline.but(channels=["Cz"])))
    assert table.pairs[0].significant and alone.headline().auc > table.headline().auc - 0.02
    plain = max(table.column("spectrum")[row].auc for row in ("all", "all decorrelated"))
    said = table.findings_on("spectrum").combining
    assert said.startswith("There is a gain, but perhaps not from combining channels")
    assert said.endswith(f"all channels reach {plain:.2f}.")


@pytest.mark.parametrize(("band", "blind"), [((1, 40), False), ((EYE_BANDS[-1], 40), True)])
def test_a_control_of_the_eyes_that_cannot_see_the_band_says_so(band, blind):
    pipeline = experiment("nothing", 0, permutations=0, features="spectrum", band=band)
    checked = work.last(full_comparison(pipeline)).findings_on("spectrum").checked
    assert "decode: eyes" in checked and ("can miss them in this band" in checked) == blind
