"""Microbenchmarks of the class-file rewriter, the trace codec and replay."""

import measure

# The microbenchmarks hold the trace's words in memory.
SIZE = 20


def run(bench: measure.Bench) -> None:
    measure.progress("building the microbenchmarks")
    measure.run(["ninja", "-C", str(measure.BUILD), "microbenchmarks"])
    trace = bench.scratch / "micro.trail"
    measure.run(bench.java("Workload", "xalan", "1", str(SIZE), agent=f"spec=metrics,out={trace}"))
    print(f"On one round of xalan at size {SIZE}. An item is a class, or a flow word.\n")
    print(measure.run([str(measure.BUILD / "microbenchmarks"), str(trace)]).stdout, flush=True)
