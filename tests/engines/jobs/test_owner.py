import os
import signal
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from msgspec import structs

from ganscope.app.scanning.ordered import scan_in_order
from ganscope.app.scanning.pools import LocalPool
from ganscope.engines.jobs.shared import Inbox, Outbox
from ganscope.engines.media.walk import walk
from ganscope.engines.problems import Problem
from ganscope.engines.settings import Settings
from tests.engines.jobs import pretend_gpu
from tests.pictures import crops, portrait, save_all

ARRAYS = st.sampled_from(["u1", "i4", "f8"]).flatmap(lambda kind: arrays(kind, array_shapes(min_side=0, max_side=40)))


@pytest.fixture(scope="module")
def pool_with_owner(session_home):
    with closing(LocalPool(2, open_device=pretend_gpu.open_device)) as pool:
        yield pool


def on(device, engines=("spectrum",)):
    return Settings.current(engines, device=device)


@given(st.lists(st.lists(ARRAYS, max_size=3), max_size=4))
def test_arrays_arrive_whole_through_shared_memory(messages):
    with closing(Outbox()) as outbox, closing(Inbox(outbox.name)) as inbox:
        for message in messages:
            sent = [*message, *(array.T for array in message), *(array[::2] for array in message)]
            np.testing.assert_equal(inbox.unpack(outbox.pack(sent)), sent)
        assert len(outbox.pack(np.zeros(100_000)).content) < 1000
    assert not Path(outbox.name).exists()


def test_one_process_scores_batches_across_workers_and_each_gets_its_own_answers(pool_with_owner):
    futures = [pool_with_owner.submit(pretend_gpu.echo, on("fine"), [np.full(9, number)]) for number in range(60)]
    inputs, owners, largest = zip(*(future.result()[0] for future in futures), strict=True)
    assert [array[0] for array in inputs] == list(range(60))
    assert len(set(owners)) == 1
    assert max(largest) > 1


def test_owners_records_are_the_cpus(tmp_path, pool_with_owner, pool):
    folder = save_all(tmp_path, [*crops(2), portrait(), portrait().resize((20, 20))])
    expected = list(scan_in_order(walk([folder]), on("cpu", None), pool))
    records = list(scan_in_order(walk([folder]), on("fine", None), pool_with_owner))
    assert {record.device for record in records} == {"Pretend"}
    assert [record.verdict for record in records] == [record.verdict for record in expected]
    assert [record.score for record in records] == pytest.approx([record.score for record in expected], abs=1e-3)


def test_beside_a_heavy_engine_the_light_ones_stay_in_their_worker(pool_with_owner):
    def kept(*engines):
        settings = replace(on("fine", engines), missing=())
        return pool_with_owner.submit(pretend_gpu.engines_kept_in_the_worker, settings).result()

    assert (kept("spectrum", "residual"), kept("spectrum", "backbone")) == ([], ["spectrum"])


@pytest.mark.parametrize("error", ["cuda", "mps", "death"])
def test_batch_that_is_too_large_shrinks_and_stays_on_the_device(pool_with_owner, error):
    answers = pool_with_owner.submit(pretend_gpu.echo, on(f"batches {error}"), list(range(9))).result()
    assert [number for number, _, _ in answers] == list(range(9))
    assert answers[-1][2] <= 2


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("opening cuda", "the GPU ran out of memory"),
        ("loading mps", "the GPU ran out of memory"),
        ("always cuda", "the GPU ran out of memory"),
        ("always broken", "the GPU failed: RuntimeError: CUDA error: an illegal memory access was encountered"),
        ("opening death", "the GPU's process kept failing"),
        ("always death", "the GPU's process kept failing"),
    ],
)
def test_cpu_takes_over_and_each_record_says_why(tmp_path, pool_with_owner, pool, failure, cause):
    folder = save_all(tmp_path, crops(6))
    expected = [structs.replace(one, device=f"CPU ({cause})") for one in scan_in_order(walk([folder]), on("cpu"), pool)]
    assert list(scan_in_order(walk([folder]), on(failure), pool_with_owner)) == expected
    assert pool_with_owner.fallback.startswith("The CPU took over")


def test_owner_that_dies_while_idle_is_replaced(pool_with_owner):
    ((_, first, _),) = pool_with_owner.submit(pretend_gpu.echo, on("idle"), [0]).result()
    os.kill(first, signal.SIGKILL)
    ((_, second, _),) = pool_with_owner.submit(pretend_gpu.echo, on("idle"), [0]).result()
    assert second != first


def test_auto_takes_the_gpu_only_for_many_pictures_and_a_heavy_engine(pool_with_owner):
    def device(settings, pictures):
        return pool_with_owner.submit(pretend_gpu.device_of, settings, pictures=pictures).result()

    light, heavy = on("auto"), replace(on("auto", None), missing=())
    assert [device(light, 100_000), device(heavy, 5), device(heavy, 1000)] == ["CPU", "CPU", "Pretend"]
    assert [device(light, 100_000), device(heavy, 5)] == ["CPU", "Pretend"]


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="It has a GPU.")
def test_without_a_gpu_auto_says_nothing_and_cuda_is_refused(pool):
    assert pool.submit(pretend_gpu.device_of, on("auto", None), pictures=1000).result() == "CPU"
    assert (pool.fallback, pool.size) == (None, 2)
    for _ in range(4):
        with pytest.raises(Problem, match="no CUDA device"):
            pool.submit(pretend_gpu.device_of, on("cuda")).result()
