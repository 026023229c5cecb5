import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

import lvqgpu
from lvqgpu import _worker

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork or signals")

ENDLESS = {"model": "gmlvq", "optimizer": "sgd", "epochs": 10**9, "calibrate": "off", "threads": 1}

INTERRUPTED = f"""
import lvqgpu
X, y, _ = lvqgpu.read("example:pima")
[worker] = lvqgpu._worker._all
try:
    lvqgpu.study(X, y, folds=2, verbose=True, **{ENDLESS})
except KeyboardInterrupt:
    print(worker.process.returncode, lvqgpu.LVQClassifier(model="glvq").fit(X, y).score(X, y) > 0.6)
"""


def scores(X, y, seed):
    return lvqgpu.LVQClassifier(prototypes=2, random_state=seed).fit(X, y).decision_function(X)


def test_calls_share_one_process(blobs):
    lvqgpu.close()
    scores(*blobs, 0)
    [worker] = _worker._all
    with pytest.raises(lvqgpu.SettingError):
        lvqgpu.LVQClassifier(rank=-1).fit(*blobs)
    scores(*blobs, 1)
    assert _worker._all == {worker}
    lvqgpu.close()
    assert worker.process.returncode == 0


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_pool_and_its_parent_all_work(blobs):
    expected = [scores(*blobs, seed) for seed in range(4)]
    [worker] = _worker._all
    with multiprocessing.get_context("fork").Pool(2) as pool:
        forked = pool.starmap_async(scores, [(*blobs, seed) for seed in range(4)])
        np.testing.assert_array_equal(scores(*blobs, 0), expected[0])
        np.testing.assert_array_equal(forked.get(120), expected)
        lvqgpu.close()
        assert worker.process.returncode == 0, "a child has kept the engine's input open"


def test_threads_get_their_own_answers(blobs):
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda seed: scores(*blobs, seed), range(6)))
    np.testing.assert_array_equal(together, [scores(*blobs, seed) for seed in range(6)])


@pytest.fixture
def in_mid_study():
    """A Python whose study has begun to show its progress."""
    python = subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        env=os.environ | {"TMPDIR": os.getcwd()},
        # A job in the background inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with python:
        try:
            assert python.stderr.read(9) == b"\rlvqgpu ["
            yield python
        finally:
            python.kill()


@posix
def test_ctrl_c_stops_the_engine_and_leaves_python_usable(in_mid_study):
    python = in_mid_study
    os.killpg(python.pid, signal.SIGINT)
    assert python.communicate(timeout=60)[0].split() == [b"0", b"True"]
    assert list(Path().iterdir()) == []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix
def test_the_engine_ends_with_a_python_that_is_killed(in_mid_study):
    [engine] = [child for child in psutil.Process(in_mid_study.pid).children() if child.name() == "lvqgpu"]
    in_mid_study.kill()
    for _ in range(600):
        if has_ended(engine):
            return
        time.sleep(0.1)
    engine.kill()
    pytest.fail("the engine goes on")


def test_an_engine_that_dies_is_an_error_and_is_replaced(blobs):
    lvqgpu.close()
    scores(*blobs, 0)
    [worker] = _worker._all
    threading.Timer(0.3, worker.process.kill).start()
    with pytest.raises(lvqgpu.EngineError, match="the engine"):
        lvqgpu.LVQClassifier(**ENDLESS).fit(*blobs)
    assert scores(*blobs, 0).shape == (60, 3)


def test_a_missing_command_is_named(blobs, monkeypatch):
    monkeypatch.setenv("LVQGPU_BINARY", "absent")
    with pytest.raises(lvqgpu.EngineError, match="can't start absent"):
        scores(*blobs, 0)
