"""Bad input, streams, exceptions in hooks, and Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

import startrail
from harness import BUILD, PYTHON, java_command, output_of, record


class Count(startrail.Profiler):
    def on_entry(self, call):
        self.results[call.method]["calls"] += 1


def resources():
    return len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd"))


def assert_back_to(before):
    deadline = time.monotonic() + 30  # a joined thread can linger in /proc
    while any(now > then for now, then in zip(resources(), before)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def press_ctrl_c_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A shell starts its background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_what_is_no_trace(tmp_path, zoo):
    (tmp_path / "notes").write_text("These are notes, and not a trace.\n")
    (tmp_path / "stub").write_bytes(zoo.read_bytes()[:40])
    with pytest.raises(startrail.TraceError, match="notes is not a Startrail trace"):
        startrail.Trace(tmp_path / "notes")
    with pytest.raises(startrail.TraceError, match="missing: No such file"):
        startrail.Trace(tmp_path / "missing")
    with pytest.raises(startrail.IncompleteTraceError):
        startrail.Trace(tmp_path / "stub")


def test_a_cut_trace_gives_its_result_and_a_warning(cut):
    trace = startrail.Trace(cut)
    with pytest.warns(startrail.IncompleteTraceWarning, match="cut.trail.*cut") as warnings:
        metrics = trace.metrics()
        results = trace.where(methods="fib").profile(Count())
        trace.counts("method")
        trace.array("GCStart")
    assert [warning.filename for warning in warnings] == [__file__] * 4
    assert not metrics.complete and not results.complete and not trace.coverage.complete
    assert results["zoo.Zoo", "fib", "(I)I"] == {"calls": 192}
    with pytest.raises(startrail.IncompleteTraceError):
        startrail.Trace(cut, strict=True).metrics()


def test_a_missing_part_is_named(split, tmp_path):
    first, *_, last = sorted(split.parent.glob("split.*.trail"))
    for part in (first, last):
        shutil.copy(part, tmp_path)
    with pytest.warns(startrail.IncompleteTraceWarning, match="split.0002.trail"):
        results = startrail.Trace(tmp_path / "split.trail").profile(Count())
    assert results["Rounds", "onWorker", "()V"]["calls"] < 3 * 15 * 2000 and not results.complete


def test_missing_events_are_never_zero(tmp_path):
    trace = startrail.Trace(path := record(tmp_path / "t.trail", "gc", "Hello"))
    with pytest.raises(startrail.MissingEventsError, match="needs event InstructionStart"):
        trace.metrics()["size.run.value"]
    with pytest.raises(startrail.MissingEventsError, match="needs event MethodEntry"):
        trace.counts("method")
    record(path, "gc", "Hello")
    with pytest.raises(startrail.TraceError, match="now holds another run"):
        trace.metrics()


def test_an_exception_in_a_hook_ends_the_reading(zoo):
    class Failing(startrail.Profiler):
        calls = 0

        def on_entry(self, call):
            self.calls += 1
            raise ZeroDivisionError(call.method.name)

    trace, before, profiler = startrail.Trace(zoo), resources(), Failing()
    with pytest.raises(ZeroDivisionError) as caught:
        trace.profile(profiler)
    assert caught.traceback[-1].name == "on_entry" and profiler.calls == 1
    assert_back_to(before)
    assert ("zoo.Zoo", "leave", "()V") in trace.methods.values()


def test_leaving_a_loop_ends_the_reading(zoo):
    before = resources()
    for _ in startrail.Trace(zoo).records():
        assert resources() > before
        break
    assert_back_to(before)


def test_reads_a_running_program_once(tmp_path):
    programs = []

    def start(address):
        programs.append(subprocess.Popen(java_command(f"spec=gc,out={address}", "zoo.Zoo")))

    trace = startrail.Trace(f"unix:{tmp_path}/s", on_listening=start)
    assert "keeper" in [event["thread_name"] for event in trace.records("ThreadStart")]
    assert programs[0].wait() == 0 and trace.coverage.complete
    with pytest.raises(startrail.TraceError, match="only once"):
        trace.metrics()


@pytest.mark.parametrize("kind", ["socket", "fifo"])
def test_ctrl_c_ends_the_wait_for_a_program(tmp_path, kind):
    os.mkfifo(tmp_path / "fifo")
    before = resources()
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        startrail.Trace(f"unix:{tmp_path}/s" if kind == "socket" else tmp_path / "fifo")
    assert_back_to(before)
    assert os.listdir(tmp_path) == ["fifo"]


def test_ctrl_c_ends_a_process_whose_stream_is_silent(zoo):
    script = ("import signal, startrail; signal.signal(signal.SIGINT, signal.default_int_handler);"
              "trace = startrail.Trace('-'); print(flush=True); trace.metrics()")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([PYTHON, "-c", script], **pipes) as process:
        process.stdin.write(zoo.read_bytes()[:30_000])
        process.stdin.flush()
        process.stdout.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        assert process.stderr.read().endswith(b"KeyboardInterrupt\n")


def test_a_daemon_thread_may_be_waiting_at_exit(tmp_path):
    script = """if True:
        import startrail, sys, threading, time
        class SlowExit:
            def __del__(self, sleep=time.sleep): sleep(0.2)
        sys.keep = SlowExit()
        listening = threading.Event()
        threading.Thread(target=startrail.Trace, args=[sys.argv[1]], daemon=True,
                         kwargs={"on_listening": lambda _: listening.set()}).start()
        listening.wait()"""
    output_of(PYTHON, "-c", script, f"unix:{tmp_path}/s")


def test_an_interpreter_without_numpy_is_told_which_to_use():
    done = subprocess.run([sys.executable, "-S", "-c", "import startrail"], capture_output=True,
                          text=True, env={"PYTHONPATH": str(BUILD / "python")})
    assert "has no NumPy: startrail is built for /" in done.stderr
