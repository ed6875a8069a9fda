"""The slowdown of spec=bytecode on other runtimes, a server and small programs.

The four workloads flatter the probes, and tuning must not fit them alone.
"""

import dataclasses
import statistics

import measure
from sections import slowdown

PRESET = "bytecode"
TARGET_WORST = 4


def run(bench: measure.Bench) -> None:
    chosen = [name for name in bench.workloads if name in measure.WIDE]
    results = slowdown.measure_all(
        dataclasses.replace(bench, workloads=chosen or measure.WIDE, presets=[PRESET]))
    for family, names in measure.WIDE_FAMILIES.items():
        if set(names) <= set(results[PRESET]):
            means = (f"{statistics.geometric_mean(each[name].slowdown() for name in names):.2f}x"
                     f" under {preset}" for preset, each in results.items())
            print(f"{family}: {', '.join(means)}")
    if chosen or not bench.is_standard():
        return
    worst = max(result.slowdown() for result in results[PRESET].values())
    measure.print_target(f"the worst program {worst:.3g}, at most {TARGET_WORST}",
                         worst <= TARGET_WORST)
    slowdown.judge_beside(results)
