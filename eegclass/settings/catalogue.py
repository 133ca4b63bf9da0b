"""What is chosen by name. A new entry is one module and one line here.

Entries name their code rather than import it, so that `--help` and the first screen stay quick.
"""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from eegclass.errors import one_of
from eegclass.words import hyphenated, listed

OWN = "own:"  # begins the name of an estimator that was given in Python
USUAL_CLASSIFIER = "logistic"  # it goes without saying in titles and findings
BOTH = "both"  # the column with every kind of feature

PRESETS: dict[str, dict[str, Any]] = {
    "evoked-response": {"band": (0.1, 30), "baseline": (-0.2, 0)},
    "motor-imagery": {"tmin": 0.5, "tmax": 3.5, "reference": ("average",)},
    "ssvep": {"every_bin": True},
    "rest": {"piece": 4},
    "sleep": {"band": (0.3, 35), "piece": 30},
}


class Classifier(NamedTuple):
    title: str  # as within a sentence
    code: str  # a function from a `Problem` to an estimator with scikit-learn's interface
    penalised: bool = False  # it takes C
    borrowed: bool = True  # from scikit-learn, which the methods then cite
    margin: bool = False  # its scores aim at ±1, and are no log-odds


class Derivation(NamedTuple):
    title: str
    code: str  # a function as in `models.derived`
    supervised: bool = False
    rotation: bool = False  # it keeps the features' scale, and so their default penalty


class Combiner(NamedTuple):
    row: str  # the name of its row, which has all channels
    method: str  # what it does, as it would follow "classified together"
    mixing: str = ""  # a function from the channels' covariance to a matrix that mixes them
    model: str = ""  # or a function that gives the row's result, if no classifier does
    permuted: str = ""  # one that gives such a model's AUCs under other labels, for its p-value
    columns: tuple[str, ...] = ()  # those that such a model has; by default all
    classifiers: tuple[str, ...] = ()  # likewise


CONCATENATED = "concatenated"  # that of single channels and of the user's combinations
STACKED, BEST_CHANNEL = "stacked", "best channel"
COMBINERS = {
    STACKED: Combiner(
        "combined",
        "by a stack of experts",
        model="comparison.combined:result",
        permuted="comparison.combined:permuted",
        columns=("waveform", "spectrum", BOTH),
        classifiers=(USUAL_CLASSIFIER,),
    ),
    BEST_CHANNEL: Combiner(
        BEST_CHANNEL,
        "by the one that did best in five inner folds of each fold's training trials",
        model="comparison.best_channel:result",
    ),
    "decorrelated": Combiner(
        "all decorrelated",
        "after whitening by the mean trace-normalised trial covariance with 5% shrinkage",
        "models.combiners.decorrelated:whitening",
    ),
    CONCATENATED: Combiner("all", "as they were"),
}

# Each names a class that follows `features.recipe.Kind`.
FEATURE_KINDS = {
    "waveform": "features.waveform:Waveform",
    "spectrum": "features.spectrum:Spectrum",
}


FEATURES = (*FEATURE_KINDS, BOTH)


CLASSIFIERS = {
    "logistic": Classifier(
        "logistic regression", "models.estimators:logistic", True, borrowed=False
    ),
    "svm": Classifier("linear SVM", "models.estimators:linear_svm", penalised=True, margin=True),
    "svm-rbf": Classifier("RBF SVM", "models.estimators:rbf_svm", margin=True),
    "lda": Classifier("shrinkage LDA", "models.discriminant:shrinkage_lda", borrowed=False),
    "naive-bayes": Classifier("naive Bayes", "models.estimators:naive_bayes"),
    "knn": Classifier("nearest neighbours", "models.estimators:neighbours"),
    "tree": Classifier("decision tree", "models.estimators:tree"),
    "forest": Classifier("random forest", "models.estimators:forest"),
}


DERIVATIONS = {
    "pca": Derivation("principal components", "models.derived:components", rotation=True),
    "kmeans": Derivation("distances to k-means centres", "models.derived:distances"),
    "correlation": Derivation(
        "features with the highest correlation with the class",
        "models.derived:by_correlation",
        supervised=True,
    ),
    "information": Derivation(
        "features with the most mutual information with the class",
        "models.derived:by_information",
        supervised=True,
    ),
}


def load(code: str) -> Any:
    return resolve_name(f"eegclass.{code}")


def classifier_words(name: str) -> str:
    return CLASSIFIERS[name].title if name in CLASSIFIERS else name.removeprefix(OWN)


def title_of_classifier(name: str) -> str:
    words = classifier_words(name)
    return words[0].upper() + words[1:]


def column_words(features: str, classifier: str) -> str:
    """As within a title."""
    kinds = listed(FEATURE_KINDS) if features == BOTH else features
    return kinds if classifier == USUAL_CLASSIFIER else f"{kinds}, {classifier_words(classifier)}"


def preset(name: str) -> dict[str, Any]:
    """The values of a preset. The first word of its name will do."""
    short = {known.split("-")[0]: known for known in PRESETS}
    return PRESETS[one_of(PRESETS, short.get(hyphenated(name), name), "preset")]
