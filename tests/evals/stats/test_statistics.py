import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from screenlore.evals.stats.intervals import accuracy_interval, paired


def split(wins, losses, level):
    first = np.array([1.0] * wins + [0.0] * losses + [1.0] * level)
    second = np.array([0.0] * wins + [1.0] * losses + [1.0] * level)
    return first, second, np.arange(len(first))


@pytest.mark.parametrize(("right", "cases"), [(0, 1), (0, 30), (17, 30), (30, 30), (1060, 1581)])
def test_independent_cases_get_scipys_wilson_interval(right, cases):
    scores = (np.arange(cases) < right).astype(float)
    expected = stats.binomtest(right, cases).proportion_ci(method="wilson")
    assert accuracy_interval(scores, np.arange(cases)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("wins", "losses"), [(1, 0), (5, 0), (6, 0), (3, 3), (4, 11), (400, 90), (5100, 4900)]
)
def test_independent_cases_get_scipys_exact_test(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert paired(*split(wins, losses, 20)).p_value == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("seed", range(12))
def test_screens_and_partial_credit_get_scipys_permutation_test(seed):
    random = np.random.default_rng(seed)
    screens = np.sort(random.integers(0, 10, 40))
    first, second = random.choice([0, 1 / 3, 0.5, 1], (2, 40), p=[0.2, 0.2, 0.2, 0.4])
    leads = np.rint(np.bincount(screens, first - second) * 6)
    expected = stats.permutation_test((leads,), np.sum, permutation_type="samples", n_resamples=np.inf)
    assert paired(first, second, screens).p_value == pytest.approx(expected.pvalue)


def test_a_large_suite_agrees_with_the_normal_approximation():
    random = np.random.default_rng(0)
    first, second, screens = *random.random((2, 40_000)), np.arange(40_000) // 4
    leads = np.bincount(screens, first + 0.004 - second)
    expected = 2 * stats.norm.sf(abs(leads.sum()) / np.sqrt(leads @ leads))
    result = paired(first + 0.004, second, screens)
    assert result.p_value == pytest.approx(expected, rel=0.03)
    assert result.interval == pytest.approx(
        np.array(stats.ttest_1samp(leads, 0).confidence_interval()) / 4, abs=1e-5
    )


def test_twelve_wins_on_two_screens_prove_nothing_and_on_twelve_they_do():
    first, second, apart = split(12, 0, 48)
    spread, bunched = paired(first, second, apart), paired(first, second, apart // 6)
    assert spread.significant
    assert spread.interval[0] > 0
    assert bunched.p_value == 0.5
    assert bunched.interval[0] < 0


def test_asking_each_question_ten_times_does_not_narrow_the_interval():
    scores, screens = (np.arange(30) < 20).astype(float), np.arange(30)
    low, high = accuracy_interval(scores.repeat(10), screens.repeat(10))
    assert (low, high) == pytest.approx(accuracy_interval(scores, screens))


def test_models_that_always_agree_are_not_known_to_be_equal():
    result = paired(*split(0, 0, 30))
    assert (result.difference, result.p_value) == (0, 1)
    assert result.interval[0] < -0.05 < 0.05 < result.interval[1]


def test_one_screen_says_nothing_of_others():
    first, second, _ = split(20, 0, 10)
    result = paired(first, second, np.zeros(30, int))
    assert (result.interval, result.p_value) == ((-1, 1), 1)


def test_the_cases_asked_for_settle_it_about_four_times_in_five():
    cases = 30 + paired(*split(5, 2, 23)).cases_to_settle(0.05)
    drawn = np.random.default_rng(0).multinomial(cases, np.array([5, 2, 23]) / 30, 300)
    assert 0.72 < np.mean([paired(*split(*counts)).significant for counts in drawn]) < 0.88


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 6)), min_size=1, max_size=25))
def test_intervals_hold_their_estimates_and_the_order_of_models_only_flips_the_sign(rows):
    first, second, screens = map(np.array, zip(*rows, strict=True))
    low, high = accuracy_interval(first, screens)
    assert 0 <= low <= first.mean() <= high <= 1
    forward, back = paired(first, second, screens), paired(second, first, screens)
    assert -1 <= forward.interval[0] <= forward.difference <= forward.interval[1] <= 1
    assert (forward.difference, forward.p_value) == (-back.difference, back.p_value)
    assert 0 < forward.p_value <= 1
    assert forward.significant == (forward.cases_to_settle(0.05) == 0)
