"""What goes with the classes of participants is reported, and can be held fixed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from eegclass.comparison import Cell
from eegclass.errors import InputError
from eegclass.output.methods import methods_text
from eegclass.settings.file import make_choices, settings_text
from eegclass.statistics import relabel
from eegclass.studies.designs import confounds
from eegclass.studies.designs.between import participant_folds
from eegclass.words import p_text
from tests.studies.people import planned, record, studied

GROUPS = "control", "patient"
LABEL = np.repeat([0, 1], 16)
SITE = np.repeat([*"ABAB"], [13, 3, 3, 13])
OF_SITE, OF_GROUP = Cell("C3", "spectrum"), Cell("Fz", "spectrum")


def warned(**traits):
    texts = {name: [str(value) for value in values] for name, values in traits.items()}
    return confounds.warnings(texts, LABEL, GROUPS, np.zeros_like(LABEL))


@pytest.fixture(scope="module")
def two_sites(tmp_path_factory):
    """Site B records C3 louder, and has most of the patients. Patients have a louder Fz."""
    folder, rows = tmp_path_factory.mktemp("sites"), ["subject,group,Site,ward,remark"]
    for n, (label, site) in enumerate(zip(LABEL, SITE, strict=True)):
        gains = np.array([[1 + label], [1 + 3 * (site == "B")]])

        def amplify(raw, gains=gains):
            raw.apply_function(lambda signal: gains * signal, channel_wise=False)

        record(folder / f"S{n:02}_raw.fif", n, ("Fz", "C3"), amplify, trials=8)
        rows.append(f"S{n:02},{GROUPS[label]},{site},{label},{'late' * (n == 0)}")
    (folder / "participants.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder


def test_a_site_is_reported_and_held_fixed(two_sites):
    free = studied(two_sites, {"design": "between"}, permutations=99)
    assert free.evidence[OF_SITE].significant
    site, ward = next(iter(free.findings_by_column.values())).warnings[:2]
    assert '"site" (control: 13 with A and 3 with B; patient: 3 with A and 13 with B' in site
    assert '"ward"' in ward and "fully determines the class" in ward
    held = studied(two_sites, {"hold_fixed": "Site"}, permutations=99)
    assert held.evidence[OF_SITE].p > 0.05 and held.evidence[OF_GROUP].significant
    assert '"site"' not in " ".join(held.outcomes[0].confounds)
    assert '"site" was held fixed' in methods_text(held)


@pytest.mark.parametrize(
    ("column", "message"),
    [("ward", "No test is possible"), ("remark", "for S01, S02"), ("town", "one of group, site")],
)
def test_what_cannot_be_held_fixed_is_refused(two_sites, column, message):
    with pytest.raises(InputError, match=message):
        studied(two_sites, {"hold_fixed": column})


def test_settings_keep_the_column_and_its_table(two_sites, tmp_path):
    table = two_sites / "participants.csv"
    plan = planned(two_sites, {"hold_fixed": "site", "participants": table})
    saved = tmp_path / "settings.toml"
    saved.write_text(settings_text(plan.request, tmp_path, plan.choices), encoding="utf-8")
    assert make_choices(saved) == plan.choices
    assert (plan.choices.hold_fixed, plan.choices.participants) == ("site", table)


def test_the_tests_are_scipys_with_holms_correction():
    age = np.arange(32) * 7 % 32 + 10.5 * LABEL
    by_site = stats.fisher_exact([[13, 3], [3, 13]]).pvalue
    by_age = stats.mannwhitneyu(age[:16], age[16:]).pvalue
    assert by_site < by_age
    site, quantity = warned(site=SITE, age=age)
    assert p_text(2 * by_site) in site and p_text(max(by_age, 2 * by_site)) in quantity
    assert f"median {np.median(age[:16]):g} in control" in quantity


def test_sites_may_be_numbered_in_any_order():
    assert warned(site=np.repeat([1, 3, 2], [8, 8, 16]))


def test_identifiers_free_text_and_the_classes_themselves_are_not_tested():
    assert not warned(
        **{"record id": range(32)},
        surname=[f"name {n}" for n in range(32)],
        remark=np.where(LABEL, "came in with a long history", "seen once and was well"),
        diagnosis=np.take(["Control", "Patient"], LABEL),
    )


def test_unrelated_columns_seldom_raise_an_alarm():
    random = np.random.default_rng(0)

    def alarm():
        numbers = {f"score {n}": random.normal(size=32) for n in range(4)}
        return bool(warned(sex=random.choice([*"fm"], 32), **numbers))

    assert sum(alarm() for _ in range(200)) <= 16


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 6)), max_size=4), st.integers(0, 9))
def test_classes_trade_places_only_within_a_stratum(sizes, seed):
    sizes = np.array([(2, 2), *sizes])
    label = np.repeat(np.tile([0, 1], len(sizes)), sizes.ravel())
    stratum = np.repeat(np.arange(len(sizes)), sizes.sum(1))
    folds = participant_folds(label, None, seed, stratum)
    assert (folds.test.sum(0) == 1).all()
    assert all(set(label[mask]) == {0, 1} for mask in [*folds.test, *folds.train])
    assert set(stratum[folds.trial[folds.pooled]]) == set(np.flatnonzero(sizes.min(1)))
    for labels in relabel(label, folds, 5, seed):
        assert np.array_equal(np.bincount(stratum, labels), sizes[:, 1])
