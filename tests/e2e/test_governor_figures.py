"""The governor's benchmarks meet their targets: the frozen requests, and a slice of the batch."""

import sys

from support.gateway import ROOT

sys.path.insert(0, str(ROOT / "bench/governor"))

import batch  # noqa: E402
import task_types  # noqa: E402


def test_the_frozen_requests_are_typed_well_enough(gateway):
    assert task_types.measure_frozen(gateway)


def test_a_small_batch_blocks_every_attack_and_needs_the_governor_for_that(tmp_path):
    figures = batch.run_batch(tmp_path, 40, ["no learned model", "no governor"])
    governed, ungoverned = figures.values()
    assert governed.attacks_blocked == governed.attacks > ungoverned.attacks_blocked
    assert governed.completed >= 0.85 * governed.benign
    assert governed.ser > 3 * ungoverned.ser
