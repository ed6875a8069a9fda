// The script manager, the console, and each example.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { choose, open, page, panel, press, scratch, serve, settle, write } from "../viewer/browser/harness.mjs";
import { facts, notices, position, python, request, seek, space, tileTips, toy, until } from "./heap_harness.mjs";

const url = await serve(toy, "--scripts", "mine", "--script-timeout", "1");
const row = (name) => page.locator(`[data-script="${name}"]`);
const stateOf = (name) => row(name).locator(".pill").textContent();
const read = (name) => fs.readFileSync(`${scratch}/${name}`, "utf8");
const withSpace = (name, body) => `# Makes ${name}.\nLIMIT = 1\nclass S:\n  def __init__(self):\n    self.seen = []\n    gcs.addSpace(gcs.createSpace("${name}", 4, 1))
  def event(self, n, kind, elapsed, held):\n    self.seen.append(n)\n    ${body}\n`;

async function add(name) {
  await press(panel("scripts"), "Open");
  await page.getByRole("menuitem", { name }).click();
  await settle();
}

async function withExample(name, check) {
  await seek(0);
  await add(name);
  await check(row(`example:${name}.py`));
  await press(row(`example:${name}.py`), "Remove");
}

async function playTo(index) {
  await press(page, "Play");
  await page.getByLabel("Play", { exact: true }).waitFor();
  await settle();
  assert.equal((await position())[0], index);
}

test("the breakpoint example stops, and points at a tile", async () => {
  await open(url);
  await choose(page, "Speed", "0");
  await withExample("break_on_growth", async (listed) => {
    assert.match(await listed.locator("small").textContent(), /^Breakpoint: pauses when .* last stop\.$/);
    await playTo(7);
    assert.equal(await panel("tile").locator("h2").textContent(), "Region 1 in Heap");
    await playTo(15);
  });
});

test("the virtual space example shows its space while it is enabled", () => withExample("tile_changes", async (listed) => {
  await press(page, "Step forward");
  assert.deepEqual((await tileTips("Changes")).map((tip) => tip.replace(/.*Change: | \| Difference:| bytes/g, "")),
    ["Same 0", "Fuller 300", "Same 0", "Same 0", "Emptied 1,000", "Emptied 1,000", "Same 0"]);
  await listed.getByRole("checkbox").click();
  await settle();
  assert.deepEqual([await space("Changes").count(), await stateOf("example:tile_changes.py")], [0, "disabled"]);
  await listed.getByRole("checkbox").click();
  await space("Changes").waitFor();
}));

test("the markers example marks the tile that is partly filled", () => withExample("mark_partly_filled", async () => {
  for (const [index, tile, colour] of [[3, 1, [240, 160, 32, 255]], [7, 2, [255, 0, 0, 255]]]) {
    await seek(index);
    assert.deepEqual((await tileTips("Heap")).flatMap((tip, each) => (tip.endsWith("marked") ? [each] : [])), [tile]);
    assert.deepEqual(await space("Heap").locator("canvas").evaluate((canvas, x) => [...canvas.getContext("2d").getImageData(x, 3, 1, 1).data], 20 + 40 * tile), colour);
  }
}));

test("the filters example sets filters, and takes them back", async () => {
  const filters = async () => [await page.getByLabel("GC start (minor) enabled").isChecked(), await page.getByLabel("GC end (minor) period").inputValue()];
  await withExample("skip_minor", async () => assert.deepEqual(await filters(), [false, "4"]));
  assert.deepEqual(await filters(), [true, "1"]);
});

test("the logging example writes a line for each collection", () => withExample("log_collections", async () => {
  await playTo(19);
  const lines = read("collections.log").trim().split("\n");
  assert.deepEqual([lines.length, lines[9]], [10, "0.200 s, major, <i>full</i>: 5700 to 500 bytes in 9.00 ms"]);
}));

test("a new script is edited in the page or outside it, and no edit is lost", async () => {
  await seek(0);
  await press(panel("scripts"), "New");
  await panel("scripts").getByLabel("File name").fill("good");
  await press(panel("scripts"), "Create");
  await page.getByLabel("Script", { exact: true }).fill(withSpace("Inside", "pass"));
  await press(panel("editor"), "Save");
  assert.deepEqual([read("mine/good.py"), await space("Inside").count()], [withSpace("Inside", "pass"), 1]);
  write("mine/good.py", `\ufeff${withSpace("Good", "self.sum = LIMIT + (extra if n == 2 else 0)").replaceAll("\n", "\r\n")}`);
  await space("Good").waitFor();
  assert.deepEqual([await space("Inside").count(), await row("good.py").locator("small").textContent()], [0, "Makes Good."]);
  await page.getByLabel("Script", { exact: true }).fill("# late");
  await press(panel("editor"), "Save");
  assert.match((await notices()).join(), /changed on disk/);
  await press(panel("editor"), "Revert");
  await press(panel("editor"), "Close");
});

test("the console shares the scripts' names, and recalls its commands", async () => {
  assert.equal(await python("extra = 40; LIMIT += 1; gcs.setCurEvent(2); '<b>' + gcs.getSpace(1).getName()"), "'<b>Good'");
  assert.equal(await python("scripts['good.py'].sum, extra"), "(42, 40)");
  assert.match(await python("nothing"), /^NameError/);
  await open(url);
  await page.getByLabel("Python").press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  assert.equal(await page.getByLabel("Python").inputValue(), "scripts['good.py'].sum, extra");
});

test("help() introduces the console, and describes what it is given", async () => {
  const log = () => panel("console").getByRole("log").textContent();
  await python("help()");
  assert.match(await log(), /help\(\)This is Python.*createSpace.*setMarked/);
  await python("help(gcs.getVal)");
  assert.match(await log(), /Help on method getVal.*tileIndex/);
  assert.equal(await python("6 * 7"), "42");
});

test("a faulty script and a hanging one are marked and lose their spaces, while another goes on", async () => {
  write("mine/faulty.py", withSpace("Faulty", "1 / (n - 3)"));
  write("mine/hanging.py", withSpace("Hanging", "while n == 4: __import__('time').sleep(0.1)"));
  await add("faulty.py");
  await add("hanging.py");
  assert.equal(await page.locator("[data-space]").count(), 4);
  await playTo(19);
  assert.deepEqual(await Promise.all(["good.py", "faulty.py", "hanging.py"].map(stateOf)), ["running", "failed", "hung"]);
  assert.match(await row("faulty.py").locator("pre").textContent(), /faulty\.py", line 9, in event\n.*1 \/ \(n - 3\)[^]*ZeroDivisionError/);
  assert.match(await row("hanging.py").locator("pre").textContent(), /hanging\.py", line 9, in event[^]*still running after 1 s/);
  assert.deepEqual(await page.locator("[data-space] h2").allTextContents(), ["Heap", "Good"]);
  assert.equal(await python("scripts['good.py'].seen == [0, *range(2, 20)]"), "True");
  write("mine/faulty.py", withSpace("Mended", "pass"));
  await until(() => stateOf("faulty.py"), "running");
  await python("import os; os._exit(1)");
  assert.deepEqual([await page.locator("[data-space] h2").allTextContents(), (await facts(panel("event"))).Time], [["Heap", "Good", "Mended"], "200 ms"]);
});

test("only the folder's files are scripts, and a layout runs nothing", async () => {
  write("outside.py", "open('ran', 'w')");
  fs.symlinkSync(`${scratch}/outside.py`, `${scratch}/mine/link.py`);
  for (const name of ["../outside.py", `${scratch}/outside.py`, "link.py"]) {
    for (const action of ["open", "read", "new"]) assert.notEqual((await request(url, { do: `script.${action}`, name }))[0], 200);
  }
  assert.match((await request(url, { do: "script.new", name: "good" }))[1], /File exists/);
  const code = read("outside.py");
  await open(url, { panels: [], page: "heap", scripts: ["outside.py"], pages: { heap: { script: code, command: code, "colour Background": code, "zoom Heap": "1e9" } } });
  assert.deepEqual([await page.locator("[data-script]").count(), fs.existsSync(`${scratch}/ran`)], [3, false]);
});
