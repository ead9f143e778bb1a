"""The diagnosis's first screenful, on the smallest screen, holds the answer."""

import pytest

from tests.support import needs_real_files, real
from tests.tui.driving import opened


@needs_real_files
async def test_a_tiny_margin_is_called_very_close():
    async with opened(real("wdbc.data")) as user:
        await user.types("d")
        await user.sees("Separable", "very close", "at most 1.45e+16", "218,204,382")


@pytest.mark.parametrize("example", ["noisy", "xor"])
async def test_rows_in_the_way_are_named_with_the_key_that_leaves_them_out(example):
    async with opened(example) as user:
        await user.types("c", "d")
        await user.sees("Not separable", "other rows are separable", "x Leave out rows in the way")


async def test_a_duplicate_that_explains_the_verdict_is_named(write):
    async with opened(write("1 1 0\n0 1 1\n1 0 1\n1 1 0\n")) as user:
        await user.types("c", "d")
        await user.sees("Separable", "copies of each other: rows 1 and 4", "(0, 0) is missing")
