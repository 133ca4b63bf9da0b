"""L2 logistic regression for many models, label sets and folds in one batch."""

from eegclass.models.logistic.batch import TOLERANCE, LogisticFit, fit_logistic

__all__ = ["TOLERANCE", "LogisticFit", "fit_logistic"]
