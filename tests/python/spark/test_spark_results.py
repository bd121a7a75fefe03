"""On a real cluster, the results and the errors are those of one machine."""

import runpy

import pyarrow as pa
import pyarrow.csv
import pytest
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.linalg import Vectors
from spark_rows import EVERYTHING, assert_same, make_rows, write_parts

import bineval
import bineval.spark


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_parts(make_rows(60_000), tmp_path_factory.mktemp("rows"), 4)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_scores_slices_and_gates_equal_those_of_one_machine(spark, folder, weight):
    keywords = EVERYTHING | {
        "label": "label",
        "score": ["narrow", "wide", "ties"],
        "weight": weight,
        "by": ["hour", ["country", "hour"]],
        "require": "roc_auc.low > 0.88",
        "require_each_slice": True,
    }
    expected = bineval.evaluate_files(folder, **keywords)
    assert len(expected.results) == 3 * (1 + 12 + 60)
    assert_same(
        bineval.spark.evaluate(spark.read.parquet(str(folder)), reducers=3, **keywords), expected, weight
    )
    assert_same(bineval.spark.evaluate_files(spark, folder, reducers=4, **keywords), expected, weight)
    assert not spark.sparkContext._jsc.getPersistentRDDs()


@pytest.mark.parametrize(("score", "weight"), [("wide", None), ("ties", "weight")])
def test_roc_auc_equals_that_of_sparks_exact_evaluator(spark, folder, score, weight):
    frame = spark.read.parquet(str(folder))
    theirs = BinaryClassificationEvaluator(rawPredictionCol=score, numBins=0)
    theirs = theirs.setWeightCol(weight) if weight else theirs
    ours = bineval.spark.evaluate(frame, label="label", score=score, weight=weight, reducers=2)
    assert ours.roc_auc == pytest.approx(theirs.evaluate(frame), abs=1e-11)


def test_dense_and_sparse_vectors_and_arrays_are_read_by_index(spark):
    vectors = [
        Vectors.dense(0.9, 0.1),
        Vectors.sparse(2, {1: 0.8}),
        Vectors.sparse(2, {0: 1}),
        Vectors.dense(1, 0),
    ]
    labels, scores = [0.0, 1.0, 0.0, 1.0, 1.0], [0.1, 0.8, 0.0, 0.0, None]
    rows = zip(labels, [*vectors, None], [[score] for score in scores], strict=True)
    frame = spark.createDataFrame(list(rows), ["label", "probability", "list"]).coalesce(2)
    found = bineval.spark.evaluate(frame, label="label", score=["probability[1]", "list[0]"], missing="drop")
    assert_same(
        found, bineval.evaluate(labels, {"probability[1]": scores, "list[0]": scores}, missing="drop")
    )
    assert (found.rows, found.rows_dropped, found.roc_auc) == (4, 1, 0.625)
    with pytest.raises(ValueError, match=r"pick one, as in 'probability\[1\]'"):
        bineval.spark.evaluate(frame.coalesce(1), label="label", score="probability")


def test_odd_names_text_labels_and_many_empty_partitions(spark):
    data = {"a.b`": ["spam", "ham", "spam", "NA"], "S": [0.9, 0.2, 0.1, 0.5], "s": [1, 2, 3, 4]}
    frame = spark.createDataFrame(list(zip(*data.values(), strict=True)), list(data)).repartition(33)
    keywords = {"positive": "spam", "missing": "drop"}
    found = bineval.spark.evaluate(frame, label=" A.b`", score=["S", "s"], **keywords)
    assert_same(found, bineval.evaluate(" A.b`", ["S", "s"], data=data, **keywords))
    assert [result.roc_auc for result in found.results] == [0.5, 0.5]


def test_relative_paths_hive_folders_text_and_states(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day in (1, 2, 3):
        write_parts(make_rows(500, day), tmp_path / f"day={day}", 2)
    pa.csv.write_csv(make_rows(500), tmp_path / "day=3/extra.csv")
    keywords = {"label": "label", "score": "wide", "by": "day"}
    found = bineval.spark.evaluate_files(spark, "day=*", where="day >= 2", **keywords)
    assert found.to_dict()["files"] == 5
    assert_same(found, bineval.evaluate_files("day=*", where="day >= 2", save_state="state", **keywords))
    merged = bineval.spark.evaluate_files(spark, ["state", "day=1"], **keywords)
    assert_same(merged, bineval.evaluate_files("day=*", **keywords))


def test_warnings_reach_the_caller(spark, folder):
    with pytest.warns(UserWarning) as caught:
        bineval.spark.evaluate_files(spark, folder, label="label", score="ties", positive=7, one_vs_rest=True)
    (ours,) = (each for each in caught if each.category is UserWarning)
    assert ("never occurs" in str(ours.message), ours.filename) == (True, __file__)


@pytest.mark.parametrize(
    ("columns", "keywords", "message"),
    [
        ("id % 2, nullif(id, 7)", {}, 'partition 1, row 3, column "s": the value is missing.*missing="drop"'),
        ("id % 2, id", {"weight": "w"}, 'no column "w" for weight=; there are: "y", "s"'),
        ("id % 2, -id", {"weight": "s"}, "weights must be finite and not negative"),
        ("if(id < 5, 0, -1) * (id % 2) + 1 - id % 2, id", {}, "the label -1 is a third class"),
        ("'a \"line\"\\n', id", {}, r'the label "a \\"line\\"\\n" does not say which class'),
        ("id % 2, double('nan')", {"missing": "drop"}, "no rows to evaluate: all 10 have a missing value"),
        ("id % 2, id", {"require": "roc_aux > 1"}, "roc_auc"),
        ("id % 2, id", {"reducers": 0}, "reducers is 0"),
    ],
)
def test_bad_input_is_a_value_error_in_the_loaders_words(spark, columns, keywords, message):
    frame = spark.sql(f"SELECT {columns} FROM range(0, 10, 1, 2)").toDF("y", "s")
    with pytest.raises(ValueError, match=message):
        bineval.spark.evaluate(frame, label="y", score="s", **keywords)
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_a_frame_without_partitions_has_no_rows(spark):
    with pytest.raises(ValueError, match="^there are no rows to evaluate"):
        bineval.spark.evaluate(spark.range(0), label="id", score="id")


def test_bad_files_are_named(spark, tmp_path):
    cut = write_parts(make_rows(100), tmp_path, 2) / "1.parquet"
    cut.write_bytes(cut.read_bytes()[:-9])
    for path, message in [
        (tmp_path, "1.parquet: this Parquet file is cut"),
        (tmp_path / "absent", "absent: No such file"),
        ("-", "a cluster needs files"),
        (tmp_path.as_uri(), "does not know file://"),
    ]:
        with pytest.raises(ValueError, match=message):
            bineval.spark.evaluate_files(spark, path, label="label", score="wide")


def test_the_example_runs(spark, root, monkeypatch, capsys):
    monkeypatch.setattr(spark, "stop", lambda: None)
    with pytest.raises(SystemExit, match="^0$"):
        runpy.run_path(str(root / "examples/spark_job.py"))
    assert "From files: ROC AUC 0.8" in capsys.readouterr().out
