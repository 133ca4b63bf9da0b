"""Settings of the models."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from eegclass.errors import one_of
from eegclass.settings.catalogue import (
    BOTH,
    CLASSIFIERS,
    DERIVATIONS,
    FEATURES,
    OWN,
    USUAL_CLASSIFIER,
)
from eegclass.settings.model import Frozen, Names, OneOrMore, option
from eegclass.words import listed

DERIVED = ("none", *DERIVATIONS)


def _classifier(typed: Any) -> str:
    return typed if str(typed).startswith(OWN) else one_of(CLASSIFIERS, typed, "classifier")


Column = Annotated[str, BeforeValidator(lambda typed: one_of(FEATURES, typed, "kind of feature"))]
Derive = Annotated[str, BeforeValidator(lambda typed: one_of(DERIVED, typed, "derived feature"))]
Each = AfterValidator(lambda names: tuple(dict.fromkeys(names)))


class Modelling(Frozen):
    """Which models are fitted."""

    features: Annotated[tuple[Column, ...], OneOrMore, Each] = option(
        FEATURES, "Features", "The columns of the table.", choices=FEATURES, min_length=1
    )
    classifier: Annotated[
        tuple[Annotated[str, BeforeValidator(_classifier)], ...], OneOrMore, Each
    ] = option(
        (USUAL_CLASSIFIER,),
        "Classifiers",
        f"Any of {listed(CLASSIFIERS)}.",
        "NAME",
        choices=tuple(CLASSIFIERS),
        min_length=1,
    )
    combine: Names = option(
        (), "Combinations", "More rows of combined channels: C3+C4, or motor=C3+Cz+C4.", "C3+C4"
    )
    C: float | None = option(
        None,
        "C",
        "Inverse strength of the L2 penalty. Default: 1 / min(trials, features).",
        "C",
        ge=1e-8,
        le=1e4,
    )
    tune: bool = option(
        False,
        "Tune C",
        "Choose logistic regression's C in nested folds: 0.001 to 100 × the C above.",
    )
    derive: Derive = option(
        "none",
        "Derived features",
        "Classify principal components, distances to k-means centres, or the best features by "
        "correlation or mutual information. They are fitted inside the folds.",
        choices=DERIVED,
    )
    components: int = option(
        10, "Components", "How many derived features to keep, if there are so many.", "N", ge=1
    )

    @property
    def main_features(self) -> str:
        """The column shown first. It is fixed beforehand, as picking the best would flatter it."""
        return BOTH if BOTH in self.features else self.features[0]

    @property
    def penalty(self) -> float | None:
        """λ = 1 / C, or None for the default."""
        return None if self.C is None else 1 / self.C

    def model_key(self) -> tuple[object, ...]:
        """What decides a model's scores, as against which cells the table has."""
        cells = "features", "classifier", "combine"
        return tuple(getattr(self, name) for name in Modelling.model_fields if name not in cells)
