"""Time a recall among 1,000 and 100,000 memories of one user, beside sqlite-vec's own table of the same vectors."""

import tempfile
import timeit
import zlib
from pathlib import Path

import apsw
import numpy
import sqlite_vec

from react_engine.agent import LongTermMemory

WIDTH = 384  # that of the default embedder, whose own time is left out


def embed(texts):
    """Vectors that have a little in common, as real ones do, so that some pass the threshold."""
    return [numpy.random.default_rng(zlib.crc32(text.encode())).normal(0.45, 1, WIDTH).astype("f") for text in texts]


def seconds(count, folder):
    path = Path(folder, f"{count}.db")
    with LongTermMemory(path, embed) as memory:
        ours, peer = apsw.Connection(str(path)), apsw.Connection(f"{path}.peer")
        peer.enable_load_extension(True)
        peer.load_extension(sqlite_vec.loadable_path())
        peer.execute(f"CREATE VIRTUAL TABLE turns USING vec0(vector float[{WIDTH}] distance_metric=cosine)")
        with ours, peer:  # in one transaction, where `remember` would make one for each
            for number in range(count):
                vectors = [each.tobytes() for each in embed([f"Question {number}", f"Turn {number}"])]
                row = "user:ada", "old", number, f"Question {number}", "An answer.", *vectors
                ours.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                peer.executemany("INSERT INTO turns(vector) VALUES (?)", [(each,) for each in vectors])
        assert "Question 7" in [turn.question for turn in memory.recall("Question 7", user="ada")]
        nearest = "SELECT rowid FROM turns WHERE vector MATCH ? AND k = 3", [embed(["Question 7"])[0].tobytes()]
        calls = lambda: memory.recall("Question 7", user="ada"), lambda: list(peer.execute(*nearest))
        return [min(timeit.repeat(call, number=1, repeat=5)) for call in calls]


with tempfile.TemporaryDirectory() as scratch:
    for size in (1000, 100_000):
        here, there = seconds(size, scratch)
        print(f"{size:,} memories: {here * 1000:.0f} ms, {here / there:.2f} of sqlite-vec's {there * 1000:.0f} ms")
