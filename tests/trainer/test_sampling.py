import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth_trainer.sampling import draw_negative, keep_chances, noise_table, random_bits, subsample


@given(st.lists(st.integers(1, 10**12), min_size=2, max_size=200))
def test_the_alias_table_holds_counts_to_the_power_of_three_quarters(counts):
    table = noise_table(np.array(counts), 0.75)
    stays = table[:, 0] / 2**32
    chances = (stays + np.bincount(table[:, 2], 1 - stays, len(counts))) / len(counts)
    weights = np.array(counts, float) ** 0.75
    assert chances == pytest.approx(weights / weights.sum(), abs=1e-8)


def test_draws_follow_the_table():
    @numba.njit
    def draws(table):
        return [draw_negative(table, random_bits(3, i)) for i in range(360_000)]

    drawn = np.bincount(draws(noise_table(np.array([81, 16, 1]), 0.75)))
    assert drawn == pytest.approx([270_000, 80_000, 10_000], rel=0.03)


def test_subsampling_follows_word2vecs_formula_on_billions_of_words():
    chances = keep_chances(np.array([9_000_000_000, 999_000_000, 1_000_000]), 1e-3)
    ids = np.tile(np.array([0, 1, 2, -1], np.int32), 200_000)
    kept = np.bincount(ids[: subsample(ids, chances, 5)] + 1) / 200_000
    assert kept == pytest.approx([1, 1 / 30 + 1 / 900, 0.11, 1], rel=0.04)
