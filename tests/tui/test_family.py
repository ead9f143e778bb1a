"""Every rule in the text panes. The expected numbers were worked by hand."""

import re

import pytest

from perceptron_tui import Dataset
from tests.tui.driving import opened

WIDE = (140, 40)
LI_HANG = Dataset.from_arrays([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
THREE = Dataset.from_arrays([[1, 0], [0, 2], [-1, -1]], ["a", "b", "c"])
BITS = Dataset.from_arrays([[1, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]], [1, 0, 1, 0])
TENTHS = Dataset.from_arrays([[0.1, 0.2], [0.3, 0.1], [-0.2, 0.3], [0.2, 0.3]], [1, 0, 1, 0])
BATCH_ADALINE = {"rule": "batch-adaline", "rate": "0.01"}
NOISE = re.compile(r"\d\.\d*(00000|99999)\d|e-1[5-9]")


@pytest.mark.parametrize(
    ("data", "options", "keys", "wanted"),
    [
        (THREE, {"rule": "passive-aggressive"}, "s", ["(1 - 0)/(2×2) = 0.25"]),
        (LI_HANG, {"rule": "passive-aggressive", "cap": "0.01"}, "s", ["(1 - 0)/19) = 0.01"]),
        (LI_HANG, {"rule": "adaline", "rate": "0.1"}, "ss", ["error 1 - 2.2 = -1.2", "= -0.12"]),
        (LI_HANG, {"rule": "batch"}, "s", ["3 rows wrong at its start", "1 1 3 + sum 1 6 5"]),
        (LI_HANG, {"rule": "batch"}, "n", ["joins the epoch's sum"]),
        (LI_HANG, BATCH_ADALINE, "s", ["0.01 × (y - score) × row", "1 1 3 + sum 0.01 0.06 0.05"]),
        (LI_HANG, BATCH_ADALINE, "sn", ["right", "joins the sum: error 1 - 0.34 = 0.66"]),
        (LI_HANG, {"decay": "2", "decay_by": "update"}, "sss", ["1×2/(2+2) = 0.5"]),
        (LI_HANG, {"balance": "yes"}, "s", ["rate 1 × 3/(2×2) = 0.75"]),
        (BITS, {"rule": "winnow"}, "s", ["× factor 2 1 1", "multiplied by 2", "after 2 1 1"]),
    ],
)
async def test_an_update_is_worked_in_its_rules_own_terms(data, options, keys, wanted):
    async with opened(data, WIDE, **options) as user:
        await user.types(keys)
        await user.sees(*wanted)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (THREE, {"keep": "vote", "bias": "none"}),
        ("clouds", {"rule": "passive-aggressive", "keep": "average"}),
        ("moons", {"kernel": "rbf", "keep": "best"}),
        (TENTHS, {"kernel": "poly", "keep": "vote", "decay": "3"}),
        (TENTHS, {"rule": "batch", "balance": "yes"}),
        (TENTHS, {"rule": "adaline", "rate": "0.1"}),
        (LI_HANG, {"rule": "adaline"}),
        (BITS, {"rule": "winnow", "rate": "1.1"}),
    ],
)
async def test_every_pane_works_and_shows_no_rounding_noise(data, options):
    async with opened(data, (100, 32), max_epochs="5", **options) as user:
        for keys in ("3n", "ssn1", "<up>", "may", "<enter>", "c3", "<tab>", "<right>", "S", "i"):
            await user.types(keys)
            assert not NOISE.search(user.text), "\n".join(user.lines)
        await user.sees("in use")
        await user.types("<escape>", "x")
        await user.sees("Edit: left out", "update 0")


async def test_among_many_classes_a_row_is_relabelled_from_a_menu():
    async with opened(THREE) as user:
        await user.types("sf")
        await user.sees("Relabel row 1, now a")
        await user.types("2")
        await user.sees("relabelled row 1 as c")
        assert user.debugger.dataset.codes.tolist() == [2, 1, 2]


async def test_the_dual_form_shows_its_sum_and_the_gram_matrix():
    async with opened(LI_HANG, WIDE, kernel="linear") as user:
        await user.types("ss")
        await user.sees("1 + 1×6 = 7")
        await user.types("3")
        await user.sees("1 1 1 18 21 6", "2 0 1 21 25 7")


async def test_among_many_classes_an_update_moves_two_vectors_and_takes_two_lines():
    async with opened(THREE, WIDE) as user:
        await user.types("ss")
        await user.sees("class a scored 2 more", "+ class b -1→0", "- class a 1→0")
        await user.sees("margin -1 - 1 = -2", "2 1 2 + b")
        await user.types("3")
        await user.sees("feature a b c", "(bias) 0 0 0", "x2 -2 2 0", "x1 1 -1 0")
        await user.types("1s")
        await user.sees("> 3 1 3 + c")
        await user.types("<up>", "<up>")
        await user.sees("update 1", "> 1 1 1 + a")


async def test_a_relabelled_run_of_many_classes_resumes():
    async with opened("clouds", rule="passive-aggressive") as user:
        await user.types("sf", "1")
        await user.sees("relabelled row 1")
        await user.types("sss")
        await user.sees("update 3")
        left = user.debugger.snapshot.now.model.flat.floats.tolist()
    async with opened("clouds", resume=True, ready="update 3") as user:
        await user.sees("1 edit", "τ")
        assert user.debugger.snapshot.now.model.flat.floats.tolist() == left
