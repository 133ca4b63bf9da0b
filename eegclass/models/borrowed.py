"""The classifiers that scikit-learn provides. Each imports only its own part, as all are slow."""

from typing import Any

from eegclass.models.estimators import Problem


def logistic(problem: Problem) -> Any:
    """For derived features only: the batched solver would standardise them again."""
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=problem.C, solver="newton-cholesky", tol=1e-6)


def linear_svm(problem: Problem) -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(C=problem.C, dual=False)


def rbf_svm(problem: Problem) -> Any:
    from sklearn.svm import SVC

    return SVC()


def naive_bayes(problem: Problem) -> Any:
    from sklearn.naive_bayes import GaussianNB

    return GaussianNB()


def neighbours(problem: Problem) -> Any:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(round(problem.trials**0.5), algorithm="brute")


def tree(problem: Problem) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(min_samples_leaf=min(5, max(1, problem.trials // 8)))


def forest(problem: Problem) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier()
