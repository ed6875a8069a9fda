// The heap page on a running JVM, which collects only when it is told to.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build, jdkTool, open, page, panel, press, scratch, serve, settle, startrail, write } from "../viewer/browser/harness.mjs";
import { facts, hoard, notices, position, serverState, until, withCommandsHeld } from "./heap_harness.mjs";

const address = `unix:${scratch}/heap.sock`;
const agent = `-agentpath:${build}/libstartrail.so=spec=gc,out=/dev/null,listen=`;
const jvms = [];
let jvm;
let output = "";
const roundsDone = () => Number(output.trim().split("\n").pop() || NaN);
const collect = () => jvm.stdin.write("\n");
const status = () => page.locator(".transport .pill").allTextContents();
const eventName = () => panel("event").locator("h2").textContent();
const usedBytes = async () => Number((await panel("event").locator(".tiles > div").first().getAttribute("title")).replace(/\D/g, ""));

async function connect(to) {
  await page.getByLabel("Address").fill(to);
  await press(page, "Connect");
}

test("the page connects, and follows each collection", async () => {
  jvm = spawn(jdkTool("java"), [agent + address, ...hoard], { stdio: ["pipe", "pipe", "inherit"] });
  jvms.push(jvm);
  jvm.stdout.on("data", (text) => (output += text));
  await until(roundsDone, 0);
  await open(await serve("--heap"));
  await connect(`unix:${scratch}/none.sock`);
  assert.match((await notices()).join(), /none\.sock/);
  await connect(address);
  await until(eventName, "Viewer connected");
  assert.equal((await facts(panel("facts"))).Process, String(jvm.pid));
  collect();
  await until(position, [2, 0, 2]);
  const before = await usedBytes();
  collect();
  await until(position, [4, 0, 4]);
  assert.equal(await eventName(), "GC end (major)");
  // A round keeps ten arrays of 100,000 bytes.
  assert.ok(Math.abs((await usedBytes()) - before - 1_000_000) < 100_000);
});

test("pausing holds the JVM, while the page steps back and forward", async () => {
  await press(page, "Pause");
  collect();
  await until(status, ["JVM held"]);
  await press(page, "Step back");
  assert.deepEqual([await position(), await eventName()], [[3, 0, 5], "GC start (major)"]);
  for (let step = 0; step < 3; step++) await press(page, "Step forward");
  await until(position, [6, 0, 6]);
  await sleep(300);
  assert.deepEqual([roundsDone(), await status()], [2, ["JVM held"]]);
  await press(page, "Play");
  await until(roundsDone, 3);
});

test("the page is busy until the JVM has confirmed a command, and keeps showing it", async () => {
  const holds = page.getByLabel("Pause holds the JVM");
  const pauses = page.getByLabel("GC start (minor) pause");
  const url = page.url().replace(/#.*/, "");
  await withCommandsHeld(url, async (redraw) => {
    await holds.uncheck();
    await redraw();
    assert.equal(await holds.isChecked(), false);
    await holds.check();
  });
  jvm.kill("SIGSTOP");
  try {
    await until(() => fs.readdirSync(`/proc/${jvm.pid}/task`).every((task) => /\) T /.test(fs.readFileSync(`/proc/${jvm.pid}/task/${task}/stat`, "utf8"))), true);
    await pauses.check();
    await until(async () => (await serverState(url)).busy, true);
  } finally {
    jvm.kill("SIGCONT");
  }
  await pauses.uncheck();
  await settle();
});

test("leaving lets the JVM go, and coming back goes on with the history and the filters", async () => {
  await page.getByLabel("GC start (major) enabled").uncheck();
  await page.getByLabel("GC end (major) pause").check();
  await settle();
  collect();
  await until(async () => [await position(), await status()], [[7, 0, 7], ["JVM held"]]);
  await press(page, "Leave");
  await until(roundsDone, 4);
  collect();
  await until(roundsDone, 5);
  await press(page, "Connect…");
  await press(page, "Connect");
  await until(position, [8, 0, 8]);
  collect();
  await until(async () => [await position(), await status(), await eventName()], [[9, 0, 9], ["JVM held"], "GC end (major)"]);
  await press(page, "First");
  assert.equal(await eventName(), "Viewer connected");
});

test("a viewer from the command line takes over, and its death does not leave the JVM at a breakpoint", async () => {
  const stop = write("stop.py", "class Stop:\n  def event(self, *_): gcs.pause()\n");
  const other = spawn(startrail, ["view", "--connect", address, "--script", stop], { cwd: scratch, stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [line] = await once(other.stdout, "data");
    await until(async () => (await notices()).join(), /connection has ended.*viewer/);
    await until(roundsDone, 6);
    await open(String(line).trim());
    await until(status, ["JVM stops at its next collection"]);
    collect();
    await until(status, ["JVM held"]);
    await page.goto("about:blank");
  } finally {
    other.kill("SIGKILL");
  }
  await until(roundsDone, 7);
});

test("a TCP address needs its token, and the history outlasts the JVM", async () => {
  jvm.stdin.end();
  const token = "0123456789abcdef";
  const serial = hoard.map((word) => word.replace("G1", "Serial"));
  jvm = spawn(jdkTool("java"), [`${agent}tcp:0`, ...serial], { env: { ...process.env, STARTRAIL_TOKEN: token } });
  jvms.push(jvm);
  const [[message]] = await Promise.all([once(jvm.stderr, "data"), once(jvm.stdout, "data")]);
  await open(await serve("--heap"));
  await page.getByLabel("Address").fill(/tcp:\S+/.exec(message)[0]);
  await page.getByLabel("Token").fill(token.toUpperCase());
  await press(page, "Connect");
  assert.match((await notices()).join(), /token/);
  await page.getByLabel("Token").fill(token);
  await press(page, "Connect");
  jvm.stdin.end("\n");
  await until(async () => (await notices()).join(), /connection has ended/);
  await until(position, [2, 0, 2]);
  await press(page, "Step back");
  assert.deepEqual([await eventName(), await page.locator("[data-space] h2").allTextContents()], ["GC start (major)", ["Young generation", "Old generation"]]);
});

test("no JVM is left", () => void jvms.forEach((each) => each.kill()));
