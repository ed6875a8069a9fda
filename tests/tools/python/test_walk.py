"""Places and values, held to what a generated program saw and passed."""

import json
import os
import re
from pathlib import Path

import pytest

import startrail
from harness import BUILD, EXAMPLES, PYTHON, output_of, record, tool
from witness_program import Witness, comparable

JDK = Path(os.environ.get("STARTRAIL_NEWEST_JDK") or (BUILD / "java/home.txt").read_text())


def name_of(method):
    return method.class_name.partition("$")[2] if method.name == "<init>" else method.name


@pytest.fixture(scope="module", params=[1, 2])
def witnessed(request, tmp_path_factory):
    """The program, its trace, and its own stacks by the number of each note."""
    folder = tmp_path_factory.mktemp("witness")
    program = Witness(request.param)
    (folder / "Witness.java").write_text(program.source)
    output_of(JDK / "bin/javac", "-encoding", "UTF-8", folder / "Witness.java")
    path = folder / "witness.trail"
    printed = output_of(JDK / "bin/java", "-Xverify:all", "-cp", folder,
                        f"-agentpath:{BUILD}/libstartrail.so=values=Witness*.*,out={path}",
                        "Witness")
    tool("check", path)
    return program, path, {int(number): frames
                           for number, *frames in map(str.split, printed.splitlines())}


def test_stacks_are_those_that_the_program_saw(witnessed):
    program, path, noted = witnessed
    trace = startrail.Trace(path)
    assert len(noted) > 50
    for call in range(1, len(noted) + 1, len(noted) // 12):
        note, *below = trace.at(f"Witness.note#{call}").stack
        own = [frame for frame in below
               if re.fullmatch(r"Witness(\$m\d+)?", frame.method.class_name)]
        assert [f"{frame.method.class_name}.{frame.method.name}:{frame.line}"
                for frame in own] == noted[note.args[0]]
        for frame in own:
            if name_of(frame.method) in program.calls:
                assert list(map(comparable, frame.args)) == program.calls[name_of(frame.method)][0]


def test_values_are_those_that_it_passed(witnessed):
    program, path, _ = witnessed
    seen, lambdas = {}, []

    class Values(startrail.Profiler):
        def on_entry(self, call):
            call.data = list(map(comparable, call.args))

        def on_exit(self, call):
            if name_of(call.method) in program.calls:
                seen[name_of(call.method)] = (call.data, comparable(call.result))
            elif call.method.descriptor == "(Ljava/lang/Integer;)V":
                lambdas.append(call.args)

    startrail.Trace(path).where(space="app").profile(Values())
    assert seen == program.calls
    assert lambdas == [(1,)] * program.source.count("List.of(1)")


def test_print_has_the_same_values(witnessed):
    program, path, _ = witnessed
    seen = {}
    for line in tool("print", path, "--event", "MethodEntry", "--method", "Witness.m*", "--format",
                     "jsonl").split("\n")[:-1]:
        entry = json.loads(line)
        seen[re.match(r"Witness\.(\w+)", entry["method_name"])[1]] = list(
            map(comparable, startrail.values.read_values(json.dumps(entry["args"]))))
    del seen["main"]
    assert seen == {name: program.calls[name][0] for name in seen} != {}


def test_a_place_is_a_view_of_its_call(folder):
    path = record(folder / "at.trail", "use metrics; scope { include class CallCosts*; }",
                  "CallCosts")
    trace = startrail.Trace(path)
    moment = trace.at("CallCosts.twoSums#3")
    assert [frame.place for frame in moment.stack] == ["CallCosts.twoSums#3", "CallCosts.main#1"]
    assert moment.stack[0].args is None
    assert moment.counts()["count"].sum() == 384
    with pytest.raises(startrail.TraceError, match="has 3,000 calls of"):
        trace.at("CallCosts.twoSums#3001")


def test_the_example_finds_what_a_cache_would_save(folder):
    path = record(folder / "memo.trail", "use metrics; scope { include class CallCosts*; } "
                  "values { method twoSums; }", "CallCosts")
    # All calls but the first with each of three arguments, which cost 24, 204 and 384.
    printed = output_of(PYTHON, EXAMPLES / "memoise.py", path).replace(",", "").split()
    assert {"611388", "2997"} <= set(printed)
