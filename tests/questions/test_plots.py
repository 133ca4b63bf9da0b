import numpy as np

from eegclass.plotting.colours import Scale
from eegclass.questions.arrays import Dimension, Labelled
from eegclass.questions.plots import image_plot
from eegclass.recordings import Channel
from eegclass.recordings.positions import standard_position
from eegclass.statistics.clusters import Clusters

IN_THE_FILE = "C4", "EOG", "Oz", "F8", "C3", "Fp1", "Fz", "P3", "F7"


def test_an_image_has_its_channels_from_front_to_back_and_a_click_finds_them():
    channels = [Channel(name, position=standard_position(name)) for name in IN_THE_FILE]
    dimensions = Dimension.of_channels(channels), Dimension("band", ("alpha",))
    at_c4 = np.array([[name == "C4"] for name in IN_THE_FILE])
    aucs = Labelled(np.where(at_c4, 0.9, 0.5), dimensions)
    clusters = Clusters(np.where(at_c4, 0, -1), np.array([0.01]), 0.6, 99)

    plot = image_plot(aucs, Scale.of_auc(aucs.values), clusters=clusters, marked=(0, 0))
    names = [name for _, name in plot.y.ticks]
    assert names == ["Fp1", "F7", "Fz", "F8", "C3", "C4", "P3", "Oz", "EOG"]
    pale, strong, outline, marker = plot.marks
    assert pale.values.argmax() == np.nanargmax(strong.values) == marker.y[0] == names.index("C4")
    assert np.nanmean(outline.y) == names.index("C4")
    assert [aucs.labels_at(aucs.cell_at(0, y))[0] for y in range(len(names))] == names
