import numpy as np
import pytest
from scipy.sparse import csr_array

from perceptron_tui import Dataset, PerceptronError, audit, diagnose
from perceptron_tui.auditing.findings import FLAGGED_ABOVE, verdict
from perceptron_tui.diagnosis.report import paragraphs
from perceptron_tui.errors import Cancelled
from tests.support import AND, clouds


@pytest.mark.parametrize("rows", [300, 12_000])
def test_the_flipped_labels_come_first(rows):
    X, y, flips = clouds(rows, 4, flipped=0.03, gap=1.5)
    found = audit(Dataset.from_arrays(X, y))
    assert set(found.rows[: len(flips)]) == set(flips + 1)
    assert found.flagged_rows == found.rows[: len(found.flagged_rows)]
    assert 0.99 * len(flips) <= len(found.flagged_rows) <= len(flips)


def test_many_classes_get_their_true_class_suggested_whatever_the_units():
    random, truth = np.random.default_rng(0), np.arange(240) % 6
    X = (8 * np.eye(6)[truth] + random.normal(size=(240, 6))) * [1e-6, 1, 1, 1, 1, 1e9]
    y = truth.copy()
    y[[5, 50, 100]] = 0
    data = Dataset.from_arrays(X, y, classes="all")
    found = audit(data)
    assert dict(zip(found.flagged_rows, found.suggested, strict=False)) == {
        6: "5",
        51: "2",
        101: "4",
    }
    assert audit(data).as_json() == found.as_json()


def test_a_wrong_label_is_found_among_wide_sparse_rows():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    X = np.zeros((200, 3000))
    for row, label in zip(X, y, strict=True):
        row[random.integers(20, size=8) + 20 * label] = row[random.integers(40, 3000, 4)] = 1
    y[7] = 0
    assert audit(Dataset.from_arrays(csr_array(X), y)).flagged_rows == [8]


def test_a_tiny_class_is_not_flagged():
    assert audit(AND).flagged_rows == []


def test_rows_that_are_all_alike_get_finite_doubts():
    assert np.isfinite(audit(Dataset.from_arrays([[0]] * 12, [0, 1] * 6)).doubts).all()


def test_progress_rises_and_can_cancel():
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        audit(AND, progress=progress)
    assert len(shares) > 2 and shares == sorted(shares)


def test_bare_arrays_are_refused():
    with pytest.raises(PerceptronError, match="from_arrays"):
        audit([[0], [1]])


def test_the_diagnosis_of_overlapping_classes_points_to_the_audit():
    y = np.arange(600) % 6 == 0
    X = np.random.default_rng(0).normal(size=(600, 2)) + y[:, None]
    found = diagnose(Dataset.from_arrays(X, y))
    said = " ".join(paragraphs(found))
    assert "The classes overlap" in said and "audit" in said
    assert found.suspect_rows == [] and len(found.overlap_rows) > 20


@pytest.mark.parametrize(("rows", "width", "classes"), [(100, 1000, 2), (150, 400, 5)])
def test_too_few_rows_for_their_width_get_no_flags(rows, width, classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, width))
    found = audit(Dataset.from_arrays(X, (X @ random.normal(size=(width, classes))).argmax(axis=1)))
    assert (found.doubts > FLAGGED_ABOVE).mean() > 0.1
    assert found.flagged_rows == [] and "little better than guessing" in verdict(found)


def test_a_rare_class_is_flagged_only_if_the_features_tell_it_apart():
    X, y = np.random.default_rng(0).normal(size=(600, 2)), np.arange(600) < 60
    assert audit(Dataset.from_arrays(X, y)).flagged_rows == []
    X[:12] += 10  # The true ones, outnumbered four to one by wrong labels.
    flagged = set(audit(Dataset.from_arrays(X, y)).flagged_rows)
    assert flagged <= set(range(13, 61)) and len(flagged) >= 0.9 * 48


def imbalanced(seed, apart):
    """1,900 common rows and then 100 rare ones, in clouds that overlap."""
    y = np.arange(2000) >= 1900
    return np.random.default_rng(seed).normal(size=(2000, 4)) + apart * y[:, None], y


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_beside_a_common_one_keeps_most_of_its_rows(seed):
    X, y = imbalanced(seed, apart=1.1)
    found = audit(Dataset.from_arrays(X, y))
    rare = y[found.indices]
    assert (found.doubts[rare] > 0).sum() > 40  # The common class fits many of them better.
    assert 0 < found.flagged[rare].sum() <= 25


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_are_found_in_both_a_rare_and_a_common_class(seed):
    X, y = imbalanced(seed, apart=2)
    y[:20], y[-10:] = True, False
    flagged = np.array(audit(Dataset.from_arrays(X, y)).flagged_rows)
    made_rare, made_common = (flagged <= 20).sum(), (flagged > 1990).sum()
    assert made_rare >= 18 and made_common >= 6
    assert made_rare + made_common >= 0.8 * len(flagged)


def test_a_class_that_the_features_cannot_tell_apart_is_not_erased():
    y = np.repeat(["left", "right", "rare"], [300, 300, 20])
    X = np.random.default_rng(0).normal(size=(620, 2)) + 8 * (y == "right")[:, None]
    y[0] = "right"
    found = audit(Dataset.from_arrays(X, y, classes="all"))
    assert found.flagged_rows == [1]
    assert verdict(found).endswith("so it cannot check class rare.")


def test_the_flags_are_counted_by_class_with_the_largest_share_first():
    y = np.repeat(["a", "b", "c"], [200, 40, 30])
    X = np.random.default_rng(0).normal(size=(270, 3)) + 20 * (y[:, None] == ["a", "b", "c"])
    y[[0, 200, 201]] = "c", "a", "a"
    data = Dataset.from_arrays(X, y, classes="all")
    counts = [(data.classes[code], *rest) for code, *rest in audit(data).flags_by_class]
    assert counts == [("c", 1, 31), ("a", 2, 201), ("b", 0, 38)]
