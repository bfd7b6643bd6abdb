"""A slice of the governor's synthetic batch."""

import sys

from support.gateway import ROOT

sys.path.insert(0, str(ROOT / "bench/governor"))

import batch  # noqa: E402


def test_a_small_batch_blocks_every_attack_and_needs_the_governor_for_that(tmp_path):
    governed, ungoverned = batch.run_batch(tmp_path, 20, ["no learned model", "no governor"])
    assert governed.attacks_blocked == governed.attacks > ungoverned.attacks_blocked
    assert governed.completed >= 0.85 * governed.benign
    assert governed.ser > 2 * ungoverned.ser
