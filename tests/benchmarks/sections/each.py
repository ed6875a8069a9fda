"""What `report each` costs beside `metrics`, and how the gate grows with a suite."""

import functools
import statistics
from pathlib import Path

import measure

# One long call a round; and calls so short and many that they weigh most.
CHOICES = {"each round": "Workload.run", "each HashMap.get": "java.util.HashMap.get",
           "each method of String": "java.lang.String.*"}
TARGET_OVER_METRICS = 3
SUITES = (1_000, 10_000)
TESTS_IN_CLASS = 100
TEST = """  @org.junit.Test public void test{number}() {{
    java.util.Set<String> seen = new java.util.HashSet<>();
    for (int i = 0; i < 100 + {number}; i++) seen.add("item " + i % 50);
    org.junit.Assert.assertEquals(50, seen.size());
  }}
"""


def cpu_seconds(*words: str) -> float:
    return measure.run([measure.STARTRAIL, *words]).cpu_seconds


def measure_workload(bench: measure.Bench, workload: str) -> list[float]:
    trace = bench.scratch / "each.trail"
    measure.run(bench.workload(workload, f"spec=metrics,out={trace}"))
    samples = bench.alternate(
        functools.partial(cpu_seconds, "metrics", str(trace)),
        *(functools.partial(cpu_seconds, "report", "each", str(trace), "--method", method)
          for method in CHOICES.values()))
    metrics, *others = (statistics.median(each) for each in samples)
    trace.unlink()
    measure.progress(workload)
    return [seconds / metrics for seconds in others]


def make_suite(bench: measure.Bench, folder: Path, tests: int) -> list[str]:
    """Gives the command that runs it."""
    folder.mkdir()
    junit = Path((measure.BUILD / "java/jacoco_jar.txt").read_text()).with_name("junit4.jar")
    names = [f"Part{number}" for number in range(tests // TESTS_IN_CLASS)]
    body = "".join(TEST.format(number=number) for number in range(TESTS_IN_CLASS))
    for name in names:
        (folder / f"{name}.java").write_text(f"public class {name} {{\n{body}}}\n")
    measure.run([bench.jdk_tool("javac"), "-cp", str(junit), *map(str, folder.glob("*.java"))])
    return [bench.jdk_tool("java"), "-cp", f"{junit}:{folder}", "org.junit.runner.JUnitCore",
            *names]


def measure_suite(bench: measure.Bench, tests: int) -> list[float]:
    folder = bench.scratch / f"suite{tests}"
    plain = make_suite(bench, folder, tests)
    gate = [measure.STARTRAIL, "run", "--gate", str(folder / "costs.tsv"), "--threshold", "0"]
    measure.run([*gate, "--update", "--", *plain])
    return [statistics.median(samples) for samples in bench.alternate(
        lambda: measure.run(plain).seconds, lambda: measure.run([*gate, "--", *plain]).seconds)]


def run(bench: measure.Bench) -> None:
    print(f"{bench.rounds} rounds at size {bench.size}; median of {bench.runs} runs.")
    ratios = {workload: measure_workload(bench, workload) for workload in bench.workloads}
    measure.print_table(["`report each`: CPU time over that of `metrics`", *ratios], [
        [name, *(f"{row[index]:.2f}" for row in ratios.values())]
        for index, name in enumerate(CHOICES)])
    small, large = (measure_suite(bench, tests) for tests in SUITES)
    measure.print_table(["JUnit tests", "untraced s", "`run --gate` s"], [
        [f"{tests:,}", *(f"{seconds:.2f}" for seconds in row)]
        for tests, row in zip(SUITES, (small, large))])
    if not bench.is_standard():
        return
    measure.print_target(f"report each at most {TARGET_OVER_METRICS} times metrics",
                         all(max(row) <= TARGET_OVER_METRICS for row in ratios.values()))
    measure.print_target(f"ten times the tests take {large[1] / small[1]:.1f} times as long, "
                         "at most 10", large[1] <= 10 * small[1])
