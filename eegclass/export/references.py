"""The works that a methods paragraph may cite."""

REFERENCES = {
    "DeLong et al., 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas "
    "under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach. Biometrics 44(3), 837–845.",
    "Fawcett, 2006": "Fawcett T (2006). An introduction to ROC analysis. Pattern Recognition "
    "Letters 27(8), 861–874.",
    "Holm, 1979": "Holm S (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics 6(2), 65–70.",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization "
    "error. Machine Learning 52(3), 239–281.",
    "Nichols and Holmes, 2002": "Nichols TE, Holmes AP (2002). Nonparametric permutation tests "
    "for functional neuroimaging: a primer with examples. Human Brain Mapping 15(1), 1–25.",
    "Pedregosa et al., 2011": "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: "
    "machine learning in Python. Journal of Machine Learning Research 12, 2825–2830.",
    "Welch, 1967": "Welch PD (1967). The use of fast Fourier transform for the estimation of "
    "power spectra: a method based on time averaging over short, modified periodograms. IEEE "
    "Transactions on Audio and Electroacoustics 15(2), 70–73.",
}


def references(text: str) -> list[str]:
    """The works that a text cites, as in "(Welch, 1967)"."""
    return [work for citation, work in REFERENCES.items() if citation in text]
