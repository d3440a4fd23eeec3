"""A device that is really the CPU, and fails as its name says."""

import os
import signal
import threading
import time

import torch

from ganscope.engines.examiner import LocalScorer
from ganscope.engines.jobs.scorer import worker_scorer

ERRORS = {
    "cuda": torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB."),
    "mps": RuntimeError("MPS backend out of memory (MPS allocated: 1.00 GB)."),
    "broken": RuntimeError("CUDA error: an illegal memory access was encountered\nCUDA kernel errors might be late"),
}


def open_device(name):
    """`name` is `STEP ERROR`, with a step of opening, loading, always or batches; or anything else for no failure."""
    step, _, error = name.partition(" ")

    def fail_at(this_step):
        if step == this_step and error == "death":
            os.kill(os.getpid(), signal.SIGKILL)
        if step == this_step:
            raise ERRORS[error]

    class Scorer:
        def __init__(self, settings):
            self.local, self.device, self.largest = LocalScorer(settings, "cpu"), "Pretend", 0

        def score(self, engine, batch):
            assert threading.current_thread() is threading.main_thread()
            fail_at("always")
            if len(batch) > 2:
                fail_at("batches")
            if engine != "echo":
                return self.local.score(engine, batch)
            self.largest = max(self.largest, len(batch))
            time.sleep(0.02)
            return [(inputs, os.getpid(), self.largest) for inputs in batch]

    fail_at("opening")
    return lambda settings: fail_at("loading") or Scorer(settings)


def echo(settings, batch):
    return worker_scorer(settings).score("echo", batch)


def engines_kept_in_the_worker(settings):
    scorer = worker_scorer(settings)
    for engine in settings.running:
        scorer.score(engine, [])
    return sorted(scorer._local._engines)


def device_of(settings):
    return worker_scorer(settings).device
