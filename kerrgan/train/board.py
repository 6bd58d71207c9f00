"""TensorBoard's event files, written without TensorFlow."""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter


class Board:
    def __init__(self, folder: Path, step: int) -> None:
        self._writer = EventFileWriter(str(folder))
        # This makes TensorBoard drop whatever a killed run logged after its last checkpoint.
        self._add(step + 1, session_log=SessionLog(status=SessionLog.START))

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        entries = [Summary.Value(tag=tag, simple_value=value) for tag, value in values.items()]
        self._add(step, summary=Summary(value=entries))

    def image(self, step: int, tag: str, png: bytes) -> None:
        entry = Summary.Value(tag=tag, image=Summary.Image(encoded_image_string=png))
        self._add(step, summary=Summary(value=[entry]))

    def close(self) -> None:
        self._writer.close()

    def _add(self, step: int, **content: object) -> None:
        self._writer.add_event(Event(wall_time=time.time(), step=step, **content))
