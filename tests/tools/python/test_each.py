"""The cost of each call. CallCosts.java has the figures in its comments."""

import pytest

import startrail
from harness import record, tool


@pytest.fixture(scope="module")
def costs(folder):
    return record(folder / "costs.trail", "use metrics; scope { include class CallCosts*; }",
                  "CallCosts")


def test_rows_are_those_of_the_bytecode(costs):
    rows = startrail.Trace(costs).each(annotated="Costed")
    assert rows[["method", "runs", "bytecodes", "bytes", "median_bytecodes"]].tolist() == [
        ("twoSums", 3000, 612_000, 0, 204), ("allocate", 3000, 12_000, 108_000, 4)]


def test_rows_are_those_of_the_command(costs):
    rows = startrail.Trace(costs).each(["sum", "check"])
    printed = tool("report", "each", costs, "--method", "sum", "--method", "check",
                   "--format", "tsv")
    assert [line.split("\t") for line in printed.splitlines()] == [
        list(rows.dtype.names), *([str(cell) for cell in row] for row in rows.tolist())]


def test_a_filter_that_would_cut_calls_is_refused(costs):
    with pytest.raises(ValueError, match="all that it calls"):
        startrail.Trace(costs).where(classes="CallCosts").each("sum")
