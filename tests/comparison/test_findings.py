import numpy as np
import pytest

from eegclass import compare, work
from eegclass.comparison.steps import full_comparison
from eegclass.recordings.simulation import simulate_raw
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
    assert list(table.one_channel_auc.values()) == pytest.approx([alone.headline().auc], abs=1e-3)
    plain = max(table.column("spectrum")[row].auc for row in ("all", "all decorrelated"))
    said = table.findings_on("spectrum").combining
    assert said.startswith("There is a gain, but perhaps not from combining channels")
    assert said.endswith(f"all channels reach {plain:.2f}.")


def test_a_gain_from_two_sources_is_put_down_to_combining_though_plain_rows_miss_it():
    found = compare(simulate_raw("power", seed=1), features="spectrum", permutations=0)
    auc = found.table.set_index("channels").auc
    plain_gain = max(auc["all"], auc["all decorrelated"]) - auc["best channel"]
    assert plain_gain < (auc["combined"] - auc["best channel"]) / 2
    assert any(line.startswith("Combining channels helps") for line in found.findings)
