"""`apply`: scoring recordings with a saved model."""

from pathlib import Path
from typing import Any

from eegclass.api.reply import Reply
from eegclass.api.sources import class_specs, is_path, recordings_of, sources_of, take_labels
from eegclass.output.folder import check_prediction_out, write_prediction
from eegclass.saved_models.applying import apply_model, open_for_model, predicted
from eegclass.saved_models.format import load_model
from eegclass.settings import Reading
from eegclass.work import plain_failures


@plain_failures()
def apply(
    model: str | Path,
    source: Any,
    classes: Any = None,
    *,
    at: Any = None,
    out: Any = None,
    **reading: Any,
) -> Reply:
    """Score recordings with a saved model. The keywords are the options of `eegclass apply`."""
    saved, sources = load_model(Path(model)), sources_of(source)
    labels = take_labels(reading, len(sources))
    given = Reading.checked(reading)
    if out is not None:
        check_prediction_out(Path(out))
    if not labels and all(map(is_path, sources)):
        recordings = open_for_model(saved, list(map(Path, sources)), given)
    else:
        class_from = given.class_from or saved.reading.class_from
        recordings = recordings_of(sources, given.but(class_from=class_from), labels)
    prediction = apply_model(saved, recordings, class_specs(classes), class_specs(at))
    if out is not None:
        write_prediction(prediction, Path(out))
    return Reply(predicted(prediction))
