"""The steps of a cluster in one process, which is quick enough for many shapes and for lost messages."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from spark_rows import EVERYTHING, assert_same, make_rows, write_parts

import bineval
from bineval import _native, _options


class Cluster:
    def __init__(self, path, mappers=3, reducers=5, **keywords):
        self.job = _native.SparkJob(
            _options.request({"curves": False, "threads": 1, **keywords}), [str(path)]
        )
        self.tasks, listing = self.job.tasks(mappers)
        counts = [self.job.count_task(*task) for task in enumerate(self.tasks)]
        self.summary = self.job.merge([listing, *(each.summary for each in counts)])
        count, cuts = self.job.cuts(self.summary, mappers, reducers)
        self.router, self.reducers = _native.SparkRouter(cuts), range(count)
        self.parcels = [parcel for each in counts for parcel in iter(each.next_parcel, None)]

    def shuffle(self, parcels=None):
        shuffled = defaultdict(list)
        for parcel in self.parcels if parcels is None else parcels:
            for reducer, part in self.router.route(parcel):
                shuffled[reducer].append(part)
        return [shuffled[reducer] for reducer in self.reducers]

    def report(self, totalled=None, folded=None):
        totals = [self.job.totals(parcels) for parcels in self.shuffle(totalled)]
        layout = self.job.layout(self.summary, totals)
        if layout is None:
            return None
        partials = [self.job.fold(layout, *reducer) for reducer in enumerate(self.shuffle(folded))]
        self.driver_bytes = sum(map(len, [self.summary, layout, *totals, *partials]))
        answer = self.job.report(self.summary, layout, partials)
        return answer and bineval.Report(answer)


def checked_cluster(path, mappers=3, reducers=5, **keywords):
    cluster = Cluster(path, mappers, reducers, label="label", **keywords)
    expected = bineval.evaluate_files(path, label="label", **keywords)
    assert_same(cluster.report(), expected, weighted=keywords.get("weight"))
    return cluster


SHAPES = {
    "constant": lambda random, count: np.full(count, 0.25),
    "ends": lambda random, count: random.choice([0.0, -0.0, 1e-300, 0.5, 1 - 2**-53, 1.0], count),
    "infinite": lambda random, count: random.choice([-np.inf, -1e308, -1.0, 0.0, 3.0, np.inf], count),
    "last bits": lambda random, count: 0.5 + random.integers(0, 5000, count) * 2.0**-53,
    "float16": lambda random, count: random.random(count).astype(np.float16).astype(np.float32),
    "every exponent": lambda random, count: np.ldexp(
        random.normal(size=count), random.integers(-99, 99, count)
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("count", [1, 2, 7, 300, 9000])
def test_any_shape_and_any_cuts_give_the_result_of_one_machine(tmp_path, shape, weight, count):
    random = np.random.default_rng(count)
    write_parts(make_rows(count, count).append_column("s", [SHAPES[shape](random, count)]), tmp_path, 4)
    for reducers, logits in [(1, False), (3, True), (40, False)]:
        checked_cluster(
            tmp_path, 3, reducers, score="s", weight=weight, by="country", logits=logits, **EVERYTHING
        )


@pytest.mark.parametrize(("score", "weight"), [("narrow", None), ("wide", None), ("wide", "weight")])
def test_large_sections_stay_exact_when_every_task_spills(tmp_path, score, weight):
    write_parts(make_rows(1_500_000), tmp_path, 2)
    with pytest.warns(UserWarning, match="buffers"):
        checked_cluster(tmp_path, 2, 2, score=score, weight=weight, by="hour", memory="8M", **EVERYTHING)


def test_tasks_spill_only_past_their_budget(tmp_path, monkeypatch):
    write_parts(make_rows(600_000), tmp_path, 2)
    roomy = Cluster(tmp_path, 2, 1, label="label", score="wide")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert roomy.report().rows == 600_000
    roomy.job = _native.SparkJob(
        _options.request({"label": "label", "score": "wide", "memory": "8M", "curves": False}), []
    )
    for step in (roomy.report, lambda: roomy.job.count_task(0, roomy.tasks[0])):
        with pytest.raises(ValueError, match="cannot spill"):
            step()


def test_float32_and_float64_files_round_thresholds_as_one_run(tmp_path):
    for name, kind in (("a", pa.float32()), ("b", pa.float64())):
        table = pa.table({"label": [0, 1, 1], "s": pa.array([0.1, 0.7, 0.9], kind), "part": [name] * 3})
        pq.write_table(table, tmp_path / name)
    assert len(checked_cluster(tmp_path, 2, score="s", by="part", threshold=0.7).tasks) == 2


def test_rows_without_weight_count_only_as_rows(tmp_path):
    table = pa.table({"label": [0, 1, 1], "s": [0.1, 0.7, 0.9], "w": [0, 0, 0]})
    cluster = checked_cluster(write_parts(table, tmp_path, 3), score="s", weight="w", by="label")
    assert cluster.report().rows == 3


@pytest.mark.parametrize("mappers", [1, 2, 3, 7, 50])
def test_tasks_share_the_row_groups_of_a_large_file(tmp_path, mappers):
    pq.write_table(make_rows(100_000), tmp_path / "large", row_group_size=9000)
    assert len(checked_cluster(tmp_path, mappers, score="narrow").tasks) == mappers


def test_reducers_get_even_shares_of_scores_that_differ_only_in_their_last_bits(tmp_path):
    table = make_rows(200_000).append_column(
        "s", [0.5 + np.random.default_rng(0).permutation(200_000) * 2.0**-53]
    )
    cluster = checked_cluster(write_parts(table, tmp_path, 4), 4, 4, score="s")
    sizes = [sum(map(len, parcels)) for parcels in cluster.shuffle()]
    assert len(sizes) == 4
    assert max(sizes) < 2 * min(sizes)


def test_the_driver_gets_next_to_nothing_for_a_row(tmp_path):
    cluster = checked_cluster(write_parts(make_rows(1_000_000), tmp_path, 4), 4, 4, score="wide")
    assert cluster.driver_bytes < 40_000
    assert sum(map(len, cluster.parcels)) > 5_000_000


def test_lost_repeated_or_changed_rows_give_no_report(tmp_path):
    rows = make_rows(40_000)
    heavier = rows.set_column(4, "weight", [rows["weight"].to_numpy() * (1 + 1e-11)])
    moved = rows.set_column(6, "hour", [rows["hour"].to_numpy()[::-1]])
    ours, *others = [
        Cluster(
            write_parts(table, tmp_path / str(index), 3),
            label="label",
            score="wide",
            weight="weight",
            by="hour",
        )
        for index, table in enumerate([rows, make_rows(40_000, seed=1), heavier, moved])
    ]
    assert ours.report(ours.parcels[::-1]).rows == 40_000
    for wrong in [ours.parcels[1:], ours.parcels + ours.parcels[:1], *(other.parcels for other in others)]:
        assert ours.report(totalled=wrong, folded=wrong) is None
        assert ours.report(totalled=wrong) is None
        assert ours.report(folded=wrong) is None


def test_a_file_that_changed_after_it_was_listed_is_refused(tmp_path):
    cluster = Cluster(write_parts(make_rows(100), tmp_path, 1), 1, label="label", score="wide")
    write_parts(make_rows(50), tmp_path, 1)
    with pytest.raises(ValueError, match="0.parquet: it has another size here"):
        cluster.job.count_task(0, cluster.tasks[0])


def test_another_release_is_refused(tmp_path):
    cluster = Cluster(write_parts(make_rows(100), tmp_path, 1), label="label", score="wide")
    with pytest.raises(ValueError, match="install one release everywhere"):
        cluster.job.merge([cluster.summary.replace(bineval.__version__.encode()[:2], b"X.", 1)])


def test_limits_hold_for_all_the_tasks_together(tmp_path):
    write_parts(pa.table({"label": [0, 1, -1, 1], "s": [0.1, 0.2, 0.3, 0.4]}), tmp_path, 2)
    with pytest.raises(ValueError, match="the label -1 is a third class. Values seen: 0, 1, -1"):
        Cluster(tmp_path, 2, label="label", score="s")
    with pytest.raises(ValueError, match="more than 3 slices"):
        Cluster(tmp_path, 2, label="label", score="s", by="s", max_slices=3)
    cluster = checked_cluster(tmp_path, 2, score="s", by="s", max_slices=4, positive=1, one_vs_rest=True)
    assert len(cluster.tasks) == 2
