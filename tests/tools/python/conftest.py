"""The traces that all tests share."""

import pytest

from harness import record

DETAILED = """
use metrics;
event MethodEntry2 { method_id: yes; receiver_class: yes; }
event MethodEntry { time: yes; }
event MethodExit { time: yes; }
event InstructionStart { is_true: yes; key: yes; low: yes; }
scope { include class zoo.*; }
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("traces")


@pytest.fixture(scope="session")
def zoo(folder):
    """All that the metrics need, the JDK's code included."""
    return record(folder / "zoo.trail", "metrics", "zoo.Zoo")


@pytest.fixture(scope="session")
def detailed(folder):
    return record(folder / "detailed.trail", DETAILED, "zoo.Zoo")


@pytest.fixture(scope="session")
def awkward(folder):
    return record(folder / "awkward.trail", "use metrics; scope { include class C*; }",
                  "AwkwardNames")


@pytest.fixture(scope="session")
def split(folder):
    """15 * 2000 calls of Rounds.onMain, and three times as many of onWorker, in several parts."""
    record(folder / "split.trail", "use metrics; scope { include class Rounds*; }", "Rounds",
           "2000", options=",split=256k,compress=none")
    assert len(list(folder.glob("split.*.trail"))) >= 3
    return folder / "split.trail"


@pytest.fixture(scope="session")
def cut(folder, zoo):
    path = folder / "cut.trail"
    path.write_bytes(zoo.read_bytes()[:-20])
    return path
