import random

import pytest

from react_engine.compare import holm_factors, paired_difference, rate_interval, wilson_interval


def outcomes(only_a, only_b, agreed):
    return [True] * only_a + [False] * (only_b + agreed), [False] * only_a + [True] * only_b + [False] * agreed


def clustered(chance, sizes, count=2, lift=0.0):
    """Each template has its own luck with each group, which all the group's runs share."""
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    sides = []
    for side in range(count):
        skill = [lift * side + (1 - lift) * chance.betavariate(0.3, 0.3) for _ in sizes]
        sides.append([chance.random() < skill[group] for group in groups])
    return sides, groups


@pytest.mark.parametrize("solved, total", [(0, 1), (0, 36), (1, 36), (20, 36), (36, 36), (700, 2000)])
def test_intervals_match_scipy(solved, total):
    stats = pytest.importorskip("scipy.stats")
    wanted = pytest.approx(tuple(stats.binomtest(solved, total).proportion_ci(method="wilson")), abs=1e-6)
    assert wilson_interval(solved, total) == wanted
    assert rate_interval([run < solved for run in range(total)]) == wanted


@pytest.mark.parametrize("only_a, only_b", [(0, 1), (0, 6), (3, 3), (2, 11), (40, 21), (1900, 2100), (0, 200)])
def test_independent_tasks_get_the_exact_mcnemar_test(only_a, only_b):
    stats = pytest.importorskip("scipy.stats")
    found = paired_difference(*outcomes(only_a, only_b, 10))
    assert found.p_value == pytest.approx(stats.binomtest(only_a, only_a + only_b).pvalue, rel=1e-9)
    assert found.difference == pytest.approx((only_b - only_a) / (only_a + only_b + 10))


@pytest.mark.parametrize("seed", range(8))
def test_groups_get_scipys_exact_permutation_test(seed):
    stats = pytest.importorskip("scipy.stats")
    (a, b), groups = clustered(random.Random(seed), [1, 2, 3, 3, 5, 6, 6, 9], lift=0.3)
    gaps = [sum(y - x for x, y, each in zip(a, b, groups, strict=True) if each == group) for group in range(8)]
    wanted = stats.permutation_test((gaps,), lambda x, axis: x.sum(axis), permutation_type="samples")
    assert paired_difference(a, b, groups).p_value == pytest.approx(wanted.pvalue)


def test_with_no_gap_the_interval_is_tangos():
    # With no disagreement in n tasks, Tango's limits are ±z² / (n + z²).
    found = paired_difference(*outcomes(0, 0, 36))
    assert (found.low, found.high) == pytest.approx((-3.8415 / 39.8415, 3.8415 / 39.8415), abs=1e-4)


def test_the_correction_for_pairs_widens_the_interval_too():
    alone, among = (paired_difference(*outcomes(1, 9, 26), pairs=pairs) for pairs in (1, 3))
    assert among.p_value == pytest.approx(3 * alone.p_value)
    assert alone.clear and not among.clear
    assert among.low < 0 < alone.low < alone.high < among.high


def test_repeats_that_agree_add_no_evidence():
    a, b = outcomes(1, 4, 5)
    once, often = paired_difference(a, b), paired_difference(a * 20, b * 20, list(range(10)) * 20)
    assert vars(often) == pytest.approx(vars(once))
    assert rate_interval(b * 20, list(range(10)) * 20) == pytest.approx(wilson_interval(4, 10), abs=1e-6)


def test_a_few_groups_that_agree_give_a_wide_interval():
    groups = [run // 50 for run in range(150)]
    half = [run % 2 == 0 for run in range(150)]
    low, high = rate_interval(half, groups)
    assert low < 0.25 and high > 0.75
    found = paired_difference([False] * 150, half, groups)
    assert found.low < 0 and not found.clear


def test_the_verdict_the_interval_and_the_p_value_agree():
    chance, clear = random.Random(1), 0
    cases = [([False] * 400, [run % 40 == 0 for run in range(400)], [run // 40 for run in range(400)])]
    for _ in range(150):
        sizes = [chance.randint(1, 4) for _ in range(chance.randint(1, 25))]
        sides, groups = clustered(chance, sizes, lift=chance.random())
        cases.append((*sides, groups))
    for a, b, groups in cases:
        pairs = chance.choice([1, 3, 21])
        found, turned = paired_difference(a, b, groups, pairs=pairs), paired_difference(b, a, groups, pairs=pairs)
        assert found.clear == (found.p_value < 0.05) == (not found.low <= 0 <= found.high)
        assert -1 <= found.low <= found.difference <= found.high <= 1
        assert (turned.low, turned.high) == pytest.approx((-found.high, -found.low), abs=1e-6)
        clear += found.clear
    assert 20 < clear < 130


@pytest.mark.parametrize("sizes, count", [([1] * 36, 2), ([1] * 60, 7), ([3] * 20, 3), ([6] * 8, 2)])
def test_equal_templates_are_called_different_at_most_one_time_in_twenty(sizes, count):
    chance, trials, alarms = random.Random(2), 250, 0
    for _ in range(trials):
        sides, groups = clustered(chance, sizes, count)
        p_values = [paired_difference(sides[0], other, groups).p_value for other in sides[1:]]
        alarms += any(p * factor < 0.05 for p, factor in zip(p_values, holm_factors(p_values), strict=True))
    assert alarms <= 0.05 * trials


def test_intervals_cover_the_true_gap_with_few_groups():
    chance = random.Random(3)
    samples = (clustered(chance, [6] * 6, lift=0.3) for _ in range(200))
    found = [paired_difference(*sides, groups) for sides, groups in samples]
    assert sum(each.low <= 0.3 <= each.high for each in found) >= 190


def test_holms_correction_steps_down_and_keeps_the_order():
    p_values = [0.04, 0.01, 0.03, 0.005]
    corrected = [p * factor for p, factor in zip(p_values, holm_factors(p_values), strict=True)]
    assert corrected == pytest.approx([0.06, 0.03, 0.06, 0.02])


@pytest.mark.parametrize("only_a, only_b, agreed", [(0, 3, 27), (3, 7, 20), (1, 5, 4), (8, 14, 78)])
def test_the_tasks_said_to_be_needed_settle_it_about_four_times_in_five(only_a, only_b, agreed):
    chance, a_and_b = random.Random(4), list(zip(*outcomes(only_a, only_b, agreed), strict=True))
    size = len(a_and_b) + paired_difference(*outcomes(only_a, only_b, agreed)).more_needed
    settled = sum(paired_difference(*zip(*chance.choices(a_and_b, k=size), strict=True)).clear for _ in range(100))
    assert 70 <= settled <= 92
