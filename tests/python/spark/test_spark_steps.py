"""An evaluation's steps in one process: any shape and any cuts give one machine's result."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from local_cluster import LocalCluster
from spark_rows import EVERYTHING, SHAPES, make_rows, shaped_rows, write_parts

import bineval
from bineval import _options

KEYWORDS = {"label": "label", "score": "wide"}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weight", [None, "weight"])
@pytest.mark.parametrize("count", [1, 2, 7, 300, 9000])
def test_any_shape_and_any_cuts_give_the_result_of_one_machine(tmp_path, shape, weight, count):
    write_parts(shaped_rows(shape, count), tmp_path, 4)
    keywords = {"score": "s", "weight": weight, "by": "country", **EVERYTHING}
    for reducers, logits in [(1, False), (3, True), (40, False)]:
        LocalCluster().check("evaluate", tmp_path, reducers=reducers, logits=logits, **keywords)


@pytest.mark.parametrize(("score", "weight"), [("narrow", None), ("wide", None), ("wide", "weight")])
def test_large_sections_stay_exact_when_every_task_spills(tmp_path, score, weight):
    write_parts(make_rows(1_500_000), tmp_path, 2)
    keywords = {"score": score, "weight": weight, "by": "hour", "memory": "8M", **EVERYTHING}
    with pytest.warns(UserWarning, match="buffers"):
        LocalCluster(2).check("evaluate", tmp_path, reducers=2, **keywords)


def test_tasks_spill_only_past_their_budget(tmp_path, monkeypatch):
    write_parts(make_rows(600_000), tmp_path, 2)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    roomy = LocalCluster(2)
    assert roomy.ask("evaluate", tmp_path, reducers=1, **KEYWORDS).rows == 600_000
    with pytest.raises(ValueError, match="cannot spill"):
        LocalCluster(2).ask("evaluate", tmp_path, memory="8M", **KEYWORDS)

    def tighten(number, records):
        reducing.request = _options.request({"memory": "8M", **KEYWORDS})
        return records

    reducing = LocalCluster(2, tamper=tighten)
    with pytest.raises(ValueError, match="cannot spill"):
        reducing.ask("evaluate", tmp_path, reducers=1, **KEYWORDS)


def test_float32_and_float64_files_round_thresholds_as_one_run(tmp_path):
    for name, kind in (("a", pa.float32()), ("b", pa.float64())):
        table = pa.table({"label": [0, 1, 1], "s": pa.array([0.1, 0.7, 0.9], kind), "part": [name] * 3})
        pq.write_table(table, tmp_path / name)
    cluster = LocalCluster(2)
    cluster.check("evaluate", tmp_path, score="s", by="part", threshold=0.7)
    cluster.check("evaluate", tmp_path, score="s", by="part", threshold=0.7, cluster="part")
    assert len(cluster.tasks) == 2


def test_rows_without_weight_count_only_as_rows(tmp_path):
    write_parts(pa.table({"label": [0, 1, 1], "s": [0.1, 0.7, 0.9], "w": [0, 0, 0]}), tmp_path, 3)
    assert LocalCluster().check("evaluate", tmp_path, score="s", weight="w", by="label").rows == 3


@pytest.mark.parametrize("mappers", [1, 2, 3, 7, 50])
def test_tasks_share_the_row_groups_of_a_large_file(tmp_path, mappers):
    pq.write_table(make_rows(100_000), tmp_path / "large", row_group_size=9000)
    cluster = LocalCluster(mappers)
    assert cluster.check("evaluate", tmp_path, score="narrow").rows == 100_000
    assert len(cluster.tasks) == mappers


def test_reducers_get_even_shares_of_scores_that_differ_only_in_their_last_bits(tmp_path):
    scores = 0.5 + np.random.default_rng(0).permutation(200_000) * 2.0**-53
    write_parts(make_rows(200_000).append_column("s", [scores]), tmp_path, 4)
    cluster = LocalCluster(4)
    cluster.check("evaluate", tmp_path, reducers=4, score="s")
    sizes = [sum(len(message) for _, key, message in cluster.shuffled[0] if key == own) for own in range(4)]
    assert max(sizes) < 2 * min(sizes)


def test_the_driver_gets_next_to_nothing_for_a_row(tmp_path):
    write_parts(make_rows(400_000), tmp_path, 4)
    cluster = LocalCluster(4)
    keywords = {"baseline": "wide", "candidate": "other", "gauc": "user", "curves": False}
    cluster.check("compare", tmp_path, reducers=4, **keywords)
    assert sum(cluster.collected) < 80_000
    assert sum(len(message) for records in cluster.shuffled for _, _, message in records) > 20_000_000


def test_a_file_that_changed_after_it_was_listed_is_refused(tmp_path):
    cluster = LocalCluster(1)
    cluster.ask("evaluate", write_parts(make_rows(100), tmp_path, 1), **KEYWORDS)
    write_parts(make_rows(50), tmp_path, 1)
    with pytest.raises(ValueError, match="0.parquet: it has another size here"):
        cluster.run(cluster.step, 0, [(0, cluster.tasks[0])])


def test_another_release_is_refused(tmp_path):
    cluster = LocalCluster(1)
    cluster.ask("evaluate", write_parts(make_rows(100), tmp_path, 1), **KEYWORDS)
    with pytest.raises(ValueError, match="install one release everywhere"):
        cluster.run(cluster.step.replace(bineval.__version__.encode()[:2], b"X.", 1), 0, [])


def test_limits_hold_for_all_the_tasks_together(tmp_path):
    write_parts(pa.table({"label": [0, 1, -1, 1], "s": [0.1, 0.2, 0.3, 0.4]}), tmp_path, 2)
    cluster = LocalCluster(2)
    with pytest.raises(ValueError, match="the label -1 is a third class. Values seen: 0, 1, -1"):
        cluster.ask("evaluate", tmp_path, label="label", score="s")
    with pytest.raises(ValueError, match="more than 3 slices"):
        cluster.ask("evaluate", tmp_path, label="label", score="s", by="s", max_slices=3)
    cluster.check("evaluate", tmp_path, score="s", by="s", max_slices=4, positive=1, one_vs_rest=True)
    assert len(cluster.tasks) == 2
