"""Threads, forks and Ctrl-C. Whatever could hang runs in a process of its own."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import bineval

ROWS = """
import glob, multiprocessing, os, signal, subprocess, sys, threading, time
import numpy as np
import bineval
from bineval.metrics import roc_auc_score

signal.signal(signal.SIGINT, signal.default_int_handler)
scores = np.random.default_rng(0).random(300_000)
labels = scores + np.roll(scores, 1) > 1

def workers():
    # The threads that each run one call, and not those of the pool.
    names = subprocess.run(["cat", *glob.glob(f"/proc/{os.getpid()}/task/*/comm")], capture_output=True).stdout
    return names.split().count(b"bineval")
"""

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="threads are looked for in /proc")

SCORES = np.random.default_rng(0).random(2_000_000)
LABELS = SCORES + np.roll(SCORES, 1) > 1


@pytest.mark.parametrize(
    "call", [bineval.evaluate, bineval.metrics.roc_auc_score, bineval.Accumulator().update]
)
def test_other_threads_run_during_a_call(call):
    """With a switch interval this long, the main thread runs only when the GIL is given up."""
    is_in_engine, sightings = False, 0

    def watch(frame, event, function):
        nonlocal is_in_engine
        if event.startswith("c_"):
            is_in_engine = event == "c_call" and type(function.__self__).__module__ == "bineval._native"

    def work():
        sys.setprofile(watch)
        call(LABELS, SCORES)

    interval, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while worker.is_alive():
            sightings += is_in_engine
            worker.join(0.0001)
    finally:
        sys.setswitchinterval(interval)
    assert sightings > 0


def test_threads_share_an_accumulator():
    accumulator = bineval.Accumulator()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(accumulator.update, np.split(LABELS, 20), np.split(SCORES, 20)))
    assert accumulator.report().roc_auc == bineval.metrics.roc_auc_score(LABELS, SCORES)


def test_merges_in_both_directions_do_not_deadlock(script):
    source = """
from concurrent.futures import ThreadPoolExecutor
from bineval import Accumulator
first, second = Accumulator(), Accumulator()
with ThreadPoolExecutor(8) as threads:
    print(len(list(threads.map(Accumulator.merge, [first, second] * 100, [second, first] * 100))))
"""
    assert script(source) == "200"


@pytest.mark.parametrize("threads", [None, 2])
def test_work_goes_on_after_a_fork(script, threads, payments):
    source = f"""{ROWS}
inherited = bineval.Accumulator(threads={threads})
inherited.update(labels[:200_000], scores[:200_000])

def answers(_):
    inherited.update(labels[200_000:], scores[200_000:])
    in_files = bineval.evaluate_files(sys.argv[1], label="fraud", score="new")
    return roc_auc_score(labels, scores), bineval.evaluate(labels, scores).roc_auc, inherited.report().roc_auc, in_files.rows

auc = roc_auc_score(labels, scores)
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    print(pool.map(answers, range(3), chunksize=1) + [answers(0)] == [(auc, auc, auc, 5000)] * 4)
"""
    assert script(source, payments) == "True"


@pytest.mark.parametrize("inherited", ["spilled", "bineval.Accumulator().merge(spilled)"])
def test_a_child_does_not_use_its_parents_spill_file(script, inherited):
    source = f"""{ROWS}
spilled = bineval.Accumulator(memory="1M")
for _ in range(10):
    spilled.update(labels, scores)
inherited = {inherited}
if os.fork() == 0:
    try:
        inherited.update(labels, scores)
    except ValueError as error:
        print("pickle it" in str(error), flush=True)
    os._exit(0)
os.wait()
print(inherited.report().roc_auc == roc_auc_score(labels, scores))
"""
    assert script(source).split() == ["True", "True"]


@needs_proc
def test_ctrl_c_ends_a_read_that_would_never_end(script, tmp_path):
    source = f"""{ROWS}
pipe, state = sys.argv[1] + "/pipe", sys.argv[1] + "/saved.state"
os.mkfifo(pipe)
is_interrupted = threading.Event()

def feed():
    with open(pipe, "w") as rows:
        print("y,s\\n0,0.25\\n1,0.75", file=rows, flush=True)
        os.kill(os.getpid(), signal.SIGINT)
        is_interrupted.wait()

feeder = threading.Thread(target=feed)
feeder.start()
try:
    bineval.evaluate_files(pipe, label="y", score="s", save_state=state)
except KeyboardInterrupt:
    print(bineval.evaluate(labels, scores).rows)
is_interrupted.set()
feeder.join()
# The read now comes to the end of its input, but must not save.
while workers():
    time.sleep(0.01)
print(os.listdir(sys.argv[1]))
"""
    assert script(source, tmp_path).splitlines() == ["300000", "['pipe']"]


# The delay runs from the moment that a call's own thread is seen.
INTERRUPT = """
def interrupted(call, delay):
    def interrupt():
        while not workers():
            pass
        time.sleep(delay)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
"""


@needs_proc
def test_an_interrupted_update_adds_all_of_its_rows_or_none(script):
    source = f"""{ROWS}{INTERRUPT}
auc, accumulator = roc_auc_score(labels, scores), bineval.Accumulator()
accumulator.update(labels, scores)
labels, scores = np.tile(labels, 20), np.tile(scores, 20)

def update_for_ever():
    while True:
        accumulator.update(labels, scores)

for delay in (0, 0.1, 0.3):
    print(interrupted(update_for_ever, delay), accumulator.rows % len(labels), accumulator.report().roc_auc == auc)
"""
    assert script(source).splitlines() == ["True 300000 True"] * 3


@needs_proc
def test_ctrl_c_stops_a_long_run_on_few_rows(script, tmp_path):
    source = f"""{ROWS}{INTERRUPT}
def many_slices():
    keywords = dict(by=np.arange(20_000), threshold=np.linspace(0, 1, 100), save_state=sys.argv[1] + "/saved.state")
    bineval.evaluate(labels[:20_000], scores[:20_000], max_slices=20_000, **keywords)

print(interrupted(many_slices, 0), os.listdir(sys.argv[1]))
"""
    assert script(source, tmp_path) == "True []"


@needs_proc
def test_nothing_goes_on_after_an_interrupted_report(script):
    source = f"""{ROWS}{INTERRUPT}
accumulator = bineval.Accumulator()
accumulator.update(np.tile(labels, 10), np.random.default_rng(1).random(3_000_000))

def report_for_ever():
    while True:
        accumulator.report()

print(interrupted(report_for_ever, 0), workers(), accumulator.report().rows)
"""
    assert script(source) == "True 0 3000000"


def test_ctrl_c_ends_the_command(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    line = [sys.executable, "-m", "bineval", "eval", tmp_path / "pipe", "--label=y", "--score=s"]
    # A shell has its background jobs ignore the signal.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, preexec_fn=listen) as process, open(tmp_path / "pipe", "w"):  # noqa: PLW1509
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
