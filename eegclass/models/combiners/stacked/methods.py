"""The combined model's paragraph for a paper's methods, from the record of what was fitted."""

from collections.abc import Sequence

from eegclass.models.combiners.stacked import splits, weighing
from eegclass.models.combiners.stacked.recipe import TAPERED, ExpertRecipe
from eegclass.models.combiners.stacked.rules import RULES
from eegclass.models.combiners.stacked.views import SPECTRUM, WAVEFORM


def stack_methods(recipe: ExpertRecipe, columns: Sequence[str], classes: int) -> tuple[str, ...]:
    """Enough to rebuild the model. The caller says which trials the recipe was fitted on."""
    experts = recipe.experts_of(*columns)
    sources = {expert.column for expert in experts}
    sentences = [
        "The combined model was a stack (Wolpert, 1992) of linear models, called experts.",
        *_sources(recipe, sources),
        *_terms(recipe),
    ]
    for expert in experts:
        features, rule = recipe.views[expert.view].method, RULES[expert.rule].method
        sentences.append(f'The expert "{expert.name}" took {features}, and used {rule}.')
    if len(sources) > 1:
        sentences.append(
            "The waveform's model weighed the experts that took time bins, the spectrum's those "
            "that took Fourier coefficients, and the model of both weighed them all."
        )
    sentences += _weighing()
    if classes > 2:
        sentences.append(
            "Each class was fitted against the rest, with r averaged over the classes and one "
            "logistic regression for each."
        )
    return tuple(sentences)


def _sources(recipe: ExpertRecipe, sources: set[str]) -> list[str]:
    frequencies, sentences = recipe.frequencies, []
    if WAVEFORM in sources:
        sentences.append(f"Time bins were each channel's means in {recipe.bins} equal stretches.")
    if SPECTRUM in sources:
        sentences.append(
            "Fourier coefficients were those of the whole trial, less its mean and under a Tukey "
            f"window (α = {TAPERED}), from {frequencies.hertz(0)} to "
            f"{frequencies.hertz(len(frequencies) - 1)} Hz in steps of {frequencies.step:.4g} Hz."
        )
    return sentences


def _terms(recipe: ExpertRecipe) -> list[str]:
    sample = f", on a random sample of {recipe.fitted_on:,} trials" if recipe.sampled else ""
    sentences = [
        f"Features were prepared without labels{sample}.",
        "Whitening multiplied by ((1 − γ) S + γ I)^(−1/2), where S is the mean of the trials' "
        "matrices of second moments (their real part), each scaled to a mean diagonal of 1.",
    ]
    if recipe.clip:
        sentences.append(
            "Clipping limited each feature to its median ± 3 robust SDs (1.4826 median absolute "
            "deviations), and damping divided a trial's features by the sum of their mean square "
            "and the median of that over trials."
        )
    sentences.append(
        "M denotes the covariance of the features with the class over the training trials, as a "
        "matrix of channels or components by time bins or frequencies. Weights that derive from M "
        "were scaled to unit length, and applied to the features less their training mean."
    )
    return sentences


def _weighing() -> list[str]:
    return [
        "The experts were weighed on inner scores: those of a fold's training trials, from fits "
        "that saw neither these trials nor the fold.",
        f"With {splits.FEWEST_PAIRED} or more folds of at least {splits.SMALLEST_PAIRED} trials, "
        f"the other folds served as inner folds (in interleaved sets of up to "
        f"{splits.MOST_PAIRED}); otherwise, and for the final model, the training trials were "
        f"split into up to {splits.INNER_FOLDS} by the same rules as the folds.",
        f"Only as many inner folds were used as gave about {splits.ENOUGH_INNER} scores.",
        "With inner scores and classes centred within each inner fold and file, an expert's "
        "scores were divided by their SD, and its share was proportional to exp(k β artanh r), "
        f"where r is their correlation with the class (at most {weighing.HIGHEST_CORRELATION}), "
        f"β = {weighing.LEAST_SHARPNESS} + √n / {weighing.SHARPNESS_DIVISOR}, n is the number "
        f"of inner scores, k = max(0, 1 − {weighing.CAUTION} / (n v)), and v is the sample "
        "variance of artanh r over the experts.",
        "A logistic regression on the standardised weighted sum of the inner scores turned that "
        f"sum into log-odds. Its slope a and intercept b maximised the log-likelihood + log a − "
        f"a²/{2 * weighing.SLOPE_SD**2} − b²/{2 * weighing.INTERCEPT_SD**2}, so the slope was "
        "always positive.",
        "AUCs ranked the standardised sum, whose scale is the same in every fold.",
        "Experts, shares and the regression were fitted anew for every fold and every permutation.",
    ]
