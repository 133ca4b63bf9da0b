"""Random edits to a model's file, as a text editor or a bad copy might make them."""

import json

import numpy as np
from hypothesis import strategies as st

from eegclass.errors import InputError
from eegclass.saved_models.applying import apply_model
from eegclass.saved_models.format import load_model, model_bytes

WRONG_VALUES = st.sampled_from([None, "x", -1, 0, 0.5, 1e9, 10**9, [], {}, [[1]]])


def assert_scores_or_is_refused_plainly(model, recording, folder, data, within=None):
    """Replace one value, at any depth of the file or of its part `within`, and apply the model."""
    values = json.loads(model_bytes(model))
    part = values[within] if within else values
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 6))):
            break
        part = part[key]
    part[key] = data.draw(WRONG_VALUES)
    path = folder / "edited.json"
    path.write_text(json.dumps(values), encoding="utf-8")
    try:
        assert np.isfinite(apply_model(load_model(path), [recording]).scores).all()
    except InputError as error:
        assert len(str(error)) < 400
