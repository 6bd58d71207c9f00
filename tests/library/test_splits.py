from itertools import groupby

import numpy as np
import toys
from hypothesis import given
from hypothesis import strategies as st

from kerrgan.library.splits import MIN_FRAMES, time_blocks


@given(st.integers(MIN_FRAMES, 3000), st.integers(1, 500))
def test_splits_are_blocks_of_time_with_gaps_between(frames, gap):
    blocks = time_blocks(frames, gap)
    assert [name for name, _ in groupby(blocks)] == ["train", "gap", "validation", "gap", "test"]
    assert len(blocks) == frames
    assert (blocks[: frames // 2] == "train").all()


def test_the_gap_grows_with_the_frames_memory(tmp_path):
    quick, slow = (toys.library(tmp_path / str(m), 32, 200, (0,), memory=m) for m in (0, 0.8))
    assert quick.gap_frames == 1
    assert 7 <= slow.gap_frames <= 12  # 0.8¹⁰ is 0.1
    assert np.sum(slow.labels["split"] == "gap") == 2 * slow.gap_frames
