"""Whatever a shuffle loses, repeats or changes, there is no answer. It runs in one process."""

import pyarrow as pa
import pytest
from local_cluster import BULK, PARCEL, LocalCluster
from spark_rows import make_rows, write_parts

COMPARISON = {"baseline": "wide", "candidate": "other"}
# Each with the number of its shuffles.
QUESTIONS = {
    "evaluate": ("evaluate", {"score": "wide"}, 1),
    "compare": ("compare", COMPARISON, 3),
    "clusters": ("evaluate", {"score": "wide", "cluster": "household"}, 3),
    "gauc": ("evaluate", {"score": "wide", "gauc": "user"}, 2),
    "everything": ("compare", {"gauc": "user", "cluster": "household", **COMPARISON}, 6),
}
KEYWORDS = {"label": "label", "weight": "weight", "by": "hour", "reducers": 3}


def assert_no_answer(tamper, question, folder, keywords):
    cluster = LocalCluster(tamper=tamper)
    with pytest.raises(RuntimeError, match="in each of 3 attempts"):
        cluster.ask(question, folder, **keywords, **KEYWORDS)
    assert cluster.attempts == 3


@pytest.mark.parametrize("name", QUESTIONS)
def test_lost_or_repeated_messages_give_no_answer(tmp_path, name):
    question, keywords, shuffles = QUESTIONS[name]
    write_parts(make_rows(1000), tmp_path, 3)
    reversing = LocalCluster(tamper=lambda number, records: records[::-1])
    reversing.ask(question, tmp_path, **keywords, **KEYWORDS)
    assert (reversing.attempts, len(reversing.shuffled)) == (1, shuffles)
    for shuffle in range(shuffles):
        for change in (lambda records: records[:-1], lambda records: records + records[-1:]):

            def tamper(number, records, shuffle=shuffle, change=change):
                return change(records) if number == shuffle else records

            assert_no_answer(tamper, question, tmp_path, keywords)


@pytest.mark.parametrize("column", ["label", "wide", "other", "weight", "hour", "user", "household"])
@pytest.mark.parametrize("after", [0, 1, 2, 4])
def test_a_mapper_that_comes_back_with_other_rows_gives_no_answer(tmp_path, column, after):
    """Two values of one column trade places, once so many jobs are done."""
    rows = make_rows(1000).drop_null()
    rows = rows.filter(rows["weight"].to_numpy() > 0)
    values = rows[column].to_pylist()
    other = next(place for place, value in enumerate(values) if value != values[0])
    values[0], values[other] = values[other], values[0]
    changed = rows.set_column(rows.column_names.index(column), column, [pa.array(values, rows[column].type)])
    question, keywords, _ = QUESTIONS["everything"]
    elsewhere = LocalCluster(1)
    elsewhere.ask(question, write_parts(changed, tmp_path / "changed", 1), **keywords, **KEYWORDS)

    class Forgetful(LocalCluster):
        def read_files(self, step, tasks):
            self.jobs = 0
            self.counted = super().read_files(step, tasks)
            return self.counted

        def collect(self, table):
            found = super().collect(table)
            if self.jobs == after:
                self.counted.kept = [self.run(elsewhere.step, 0, [(0, elsewhere.tasks[0])])]
            self.jobs += 1
            return found

    cluster = Forgetful(1)
    folder = write_parts(rows, tmp_path / "rows", 1)
    if after == 4:
        # All that depends on the mappers has been read by now.
        cluster.check(question, folder, **keywords, weight="weight", by="hour")
        return
    with pytest.raises(RuntimeError, match="got other rows"):
        cluster.ask(question, folder, **keywords, **KEYWORDS)


def test_parcels_that_change_after_their_totals_give_no_answer(tmp_path):
    class Forgetful(LocalCluster):
        def collect(self, table):
            found = super().collect(table)
            for kept in self.kept[1:]:
                kept.kept[0] = [record for record in kept.kept[0][1:] if record[0] == PARCEL]
            return found

    with pytest.raises(RuntimeError, match="got other rows"):
        Forgetful().ask("evaluate", write_parts(make_rows(1000), tmp_path, 3), score="wide", **KEYWORDS)


def test_a_block_that_changes_leaves_the_saved_state_as_it_was(tmp_path):
    class Corrupting(LocalCluster):
        def select(self, table, column, lowest, highest):
            if (column, lowest) == ("kind", BULK):
                kind, key, message = table.kept[-1][-1]
                table.kept[-1][-1] = (kind, key, message[:-1] + bytes([message[-1] ^ 1]))
            return super().select(table, column, lowest, highest)

    folder, state = write_parts(make_rows(1000), tmp_path / "rows", 3), tmp_path / "state"
    LocalCluster().ask("evaluate", folder, score="ties", save_state=state, **KEYWORDS)
    before = state.read_bytes()
    with pytest.raises(RuntimeError, match="got other rows"):
        Corrupting(page_bytes=1000).ask("evaluate", folder, score="wide", save_state=state, **KEYWORDS)
    assert state.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["rows", "state"]


def test_a_file_that_is_rewritten_at_the_same_size_between_tasks_gives_no_answer(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("label,score\n1,0.9\n0,0.1\n")

    class Rewriting(LocalCluster):
        def read_files(self, step, tasks):
            path.with_name("new").write_text("label,score\n0,0.9\n1,0.1\n")
            path.with_name("new").replace(path)
            return super().read_files(step, tasks)

    with pytest.raises(ValueError, match="changed while it was being read"):
        Rewriting().ask("evaluate", path, label="label", score="score")
