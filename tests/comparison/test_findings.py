import numpy as np

from eegclass import work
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
