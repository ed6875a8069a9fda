// startrail script, on the trace that write_layout_trace.cc describes.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const build = process.env.STARTRAIL_BUILD ?? path.join(here, "../../../build");
const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "heap-script-test-"));
process.on("exit", () => fs.rmSync(cwd, { recursive: true }));
const write = (name, content) => (fs.writeFileSync(path.join(cwd, name), content), name);
const toy = write("toy.trail", execFileSync(`${build}/tests/tools/heap_viewer/write_layout_trace`));

const script = (...words) => spawnSync(`${build}/startrail`, ["script", ...words], { cwd, encoding: "utf8" });
const onEvent = (name, ...lines) => write(name, ["class S:", "  def event(self, n, kind, elapsed, held):", ...lines.map((line) => `    ${line}`), ""].join("\n"));
const counter = onEvent("counter.py", "print(n, end=' ')");
const upTo = (end) => [...Array(end).keys()].join(" ") + " ";

function expect(result, status, stdout, stderr = /^$/) {
  assert.match(result.stderr, stderr);
  assert.deepEqual([result.status, result.stdout], [status, stdout]);
}

test("every call of gcs does what it says", () => {
  expect(script(toy, path.join(here, "whole_api.py")), 0, "spaces\nvirtual\nmarkers\ncontrol\nfilters\n5\n");
});

test("a pause is reported, or ends the run", () => {
  const grew = "Event 7: the heap grew from 1,300 to 2,200 bytes\n";
  expect(script(toy, "example:break_on_growth"), 0, `${grew}Event 15: the heap grew from 2,200 to 3,400 bytes\n`, /at event 7\n.*at event 15\n$/);
  expect(script(toy, "example:break_on_growth", "--break"), 0, grew, /at event 7\n$/);
});

test("a script moves only while paused, and sees where it has gone", () => {
  const mover = onEvent("mover.py", "if n == 6:", "  gcs.bwd(); print(gcs.getData().getCurEvent())",
    "  gcs.pause(); gcs.setCurEvent(99); gcs.setCurEvent(16); gcs.fwd(); gcs.fwd(); gcs.bwd()", "  print(gcs.getData().getUsed()); gcs.play()");
  expect(script(toy, counter, mover), 0, `${upTo(7)}6\n3700\n16 17 18 17 18 19 `);
});

test("filters act on a trace, from its first event", () => {
  expect(script(toy, "example:skip_minor", counter), 0, "7 15 18 19 ");
});

test("a script as GCspy's thesis writes them runs, with its own modules", () => {
  write("logging.py", "raise ImportError('this must not hide the library')");
  write("limits.py", "from heapscript import gcs\ndef tiles(): return gcs.getSpace(0).getTileNum()");
  const old = onEvent("old.py", "from java import awt; import logging, limits", "if n == 0: gcs.print(limits.tiles()); gcs.efSetEnabled((1, 1, 0, 0)); print(awt.Color.red)");
  expect(script(toy, old), 0, "8\nColor(255, 0, 0)\n");
});

test("a script that fails, hangs or ends Python is disabled, and the others go on", () => {
  const hangs = /hung, and is disabled:\n/.source;
  for (const [fault, message] of [
    ["1 / 0", /failed, and is disabled:\nTraceback.*\n {2}File ".*bad\.py", line 4, in event\n[^]*ZeroDivisionError/],
    ["raise SystemExit", /line 4[^]*SystemExit/],
    ["input()", /EOFError/],
    ["import time; time.sleep(999)", new RegExp(`${hangs}[^]*line 4[^]*still running after 1 s`)],
    ["import ctypes; ctypes.string_at(0)", /line 4[^]*Segmentation fault[^]*start afresh/],
    ["import os; os._exit(7)", /exit code 7/],
    ["import signal, time; signal.signal(signal.SIGALRM, signal.SIG_IGN); time.sleep(999)", new RegExp(`${hangs}[^]*line 4[^]*could not be interrupted`)],
  ]) {
    const result = script(toy, counter, onEvent("bad.py", "if n == 3:", `  ${fault}`), "--script-timeout", "1");
    // One that starts afresh is given the current event first.
    expect(result, 1, result.stderr.includes("afresh") ? upTo(20).replace("3 ", "3 3 ") : upTo(20), message);
  }
  expect(script(toy, write("syntax.py", "class S\n"), write("empty.py", ""), counter), 1, upTo(20), /line 1[^]*SyntaxError[^]*empty\.py defines no class/);
});

test("scripts are read however they were saved", () => {
  const text = "class S:\n  def __init__(self): print('Größe')\n";
  const saved = [
    `\ufeff${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "\r").trim(), Buffer.from(`\ufeff${text}`, "utf16le"),
    Buffer.from(`# -*- coding: latin-1 -*-\n${text}`, "latin1"),
  ];
  expect(script(toy, ...saved.map((content, index) => write(`saved ${index}.py`, content))), 0, "Größe\n".repeat(4));
  expect(script(toy, write("latin.py", Buffer.from(text, "latin1"))), 1, "", /latin\.py: line 2 is not UTF-8/);
});

test("what is missing is named", () => {
  expect(script(toy, "none.py"), 1, "", /none\.py: No such file/);
  expect(script(toy, "example:none"), 1, "", /there are example:break_on_growth\.py/);
  expect(script(toy, counter, "--python", "/no/python"), 1, "", /cannot start \/no\/python[^]*--python/);
  expect(script(toy, counter, "--python", "true"), 1, "", /Scripts need Python 3/);
  const whole = fs.readFileSync(path.join(cwd, toy));
  assert.equal(script(write("cut.trail", whole.subarray(0, whole.length - 20)), counter).status, 3);
});
