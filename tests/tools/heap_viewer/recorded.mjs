// The heap page on traces.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { build, choose, click, drag, jdkTool, open, page, panel, press, scratch, serve, settle, startrail, tableRows, tipAt, tips } from "../viewer/browser/harness.mjs";
import { facts, hoard, position, request, seek, space, tileTips, toy, until } from "./heap_harness.mjs";

// All that these tests do works without Python.
const url = await serve(toy, "--python", "/no/python");

const pixel = ({ x, y }) => space("Heap").locator("canvas").evaluate((canvas, at) =>
  "#" + [...canvas.getContext("2d").getImageData(...at, 1, 1).data].slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join(""), [x, y]);

test("a trace of layouts opens on its tiles, legend, timers and counters, with names as text", async () => {
  await open(url);
  await seek(4);
  const tiles = await tileTips("Heap");
  assert.deepEqual([tiles.length, tiles[1], tiles[4]], [7, "Region 1 | Kind: Old | Used: 600 B (60%)", "Region 4 | Kind: Eden | Used: 1,000 B (100%)"]);
  assert.deepEqual(await space("Heap").locator(".legend").allTextContents(), ["Free 3Eden 2Old 2<b>x</b> 0Used 3.516 KiB", "Old 1.563 KiB"]);
  assert.deepEqual(await facts(panel("event")), { Change: "1.953 KiB more than at the event before", Cause: "<i>full</i>", Time: "50 ms", Elapsed: "10 ms", Compensation: "1 ms, 4 ms in all", Difference: "9 ms" });
  assert.deepEqual((await tableRows(panel("filters"))).map((row) => row[1]), ["3", "0", "2", "0", "0", "0", "0"]);
  assert.equal((await facts(panel("facts"))).JVM, "Toy VM");
  await press(space("Heap"), "All tiles");
  assert.equal((await tileTips("Heap"))[7], "Region 7 | not in use");
});

test("tiles are bars or colours, in the colours chosen, at any zoom", async () => {
  // Region 1 is 60% full, and the second square of 36 pixels.
  const [above, below] = [{ x: 70, y: 14 }, { x: 70, y: 20 }];
  await panel("colours").getByText("Colours").click();
  await panel("colours").getByLabel("Old").fill("#ff0000");
  await settle();
  assert.deepEqual([await pixel(above), await pixel(below)], ["#ffcccc", "#ff0000"]);
  await choose(space("Heap"), "Draw", "bars");
  assert.deepEqual([await pixel({ x: 50, y: 14 }), await pixel(below)], ["#ff0000", "#3d7fe0"]);
  await press(space("Heap"), "Used");
  assert.equal(await pixel(above), "#ff0000");
  await press(space("Heap"), "Zoom in");
  assert.equal((await space("Heap").locator("canvas").boundingBox()).height, 52 + 6);
});

test("the cursor shows a tile's properties, and markers stay through events", async () => {
  await open(url);
  await click(space("Heap"), { x: 140, y: 20 });
  await page.keyboard.press("ArrowRight");
  await settle();
  assert.deepEqual(await facts(panel("tile")), { Kind: "Eden", Used: "1,000 B (100%)", Address: "0x10fa0", Block: "1,000 B", Marks: "used, separator, link" });
  const marked = async () => (await tileTips("Heap")).flatMap((tip, tile) => (tip.endsWith("marked") ? [tile] : []));
  await space("Heap").locator("canvas").click({ button: "right", position: { x: 20, y: 20 } });
  await space("Heap").locator("canvas").click({ modifiers: ["Shift"], position: { x: 100, y: 20 } });
  await press(page, "Step forward");
  assert.deepEqual([await marked(), (await facts(panel("tile"))).Kind], [[0, 1, 2], "Free"]);
  await press(space("Heap"), "Clear 3 markers");
  assert.deepEqual(await marked(), []);
});

test("playing obeys the filters, and the history picture leads to any event", async () => {
  await press(page, "First");
  await choose(page, "Speed", "0");
  await page.getByLabel("GC end (minor) pause").check();
  await page.getByLabel("GC end (minor) period").fill("3");
  await page.keyboard.press("Tab");
  await press(page, "Play");
  await until(position, [5, 0, 19]);
  await press(panel("filters"), "Reset");
  await press(page, "Play");
  await until(position, [19, 0, 19]);
  await press(page, "Step back");
  assert.equal(await panel("event").locator("h2").textContent(), "GC start (major)");
  await click(panel("history"), tipAt(await tips(panel("history"), [30, 25]), /^Event 7: GC end \(minor\) \| 80 ms: 2.148 KiB of .* Region 2: Old$/));
  assert.deepEqual(await position(), [7, 0, 19]);
  await drag(panel("history"), [0.99, 0.5], [0.93, 0.5]);
  await choose(panel("history"), "Stream", "Used");
  const zoomed = await tips(panel("history"), [200, 25]);
  tipAt(zoomed, /^Event 19: .* Region 0: 50%$/);
  assert.ok([...zoomed.keys()].every((tip) => /^Event 1[89]/.test(tip)));
});

test("wrong requests are refused, and no code runs unless the command line allows it", async () => {
  for (const body of ["", "[".repeat(100_000), { do: "seek", to: -1 }, { do: "mark", space: 0, first: 0, last: 1e12, marked: true }, { do: "select", source: 1 },
    { do: "filters", filters: Array(7).fill({ enabled: true, pause: false, period: 0, delay: 0 }) }]) {
    assert.equal((await request(url, body))[0], 400);
  }
  assert.deepEqual(await request(url, { do: "script.command", text: "1" }), [400, "Scripts need startrail view --scripts FOLDER."]);
  assert.equal((await request(url.replace(/token=.*/, "token=0"), { do: "offer" }))[0], 403);
});

test("a tooltip follows the events under a pointer that rests", async () => {
  await seek(4);
  await space("Heap").locator("canvas").hover({ position: { x: 180, y: 20 } });
  const tip = () => page.locator("#tip div").allTextContents();
  assert.deepEqual(await tip(), ["Region 4", "Kind: Eden", "Used: 1,000 B (100%)"]);
  await request(url, { do: "seek", to: 5 });
  await until(tip, ["Region 4", "Kind: Free", "Used: 0 B (0%)"]);
});

test("a run without a collection is told so, and not to use the spec that it used", async () => {
  const advice = async (options) => {
    execFileSync(jdkTool("java"), [`-agentpath:${build}/libstartrail.so=${options},out=calm.trail`, ...hoard], { cwd: scratch, input: "" });
    await open(await serve("calm.trail"));
    return panel("no layout").textContent();
  };
  assert.match(await advice("spec=gc,heapdump=exit"), /spec=heap records/);
  assert.match(await advice("spec=heap"), /^(?!.*=).*at each collection, and there was none/);
  assert.match(spawnSync(startrail, ["script", "calm.trail", "example:skip_minor"], { cwd: scratch, encoding: "utf8" }).stderr, /there was none/);
});

test("under ZGC, what a cycle freed shows at the next pause, with the reason", async () => {
  const flags = ["-XX:+UseZGC", "-Xmx256m", "-cp", hoard.at(-2), "Litter"];
  execFileSync(jdkTool("java"), [`-agentpath:${build}/libstartrail.so=spec=heap,out=z.trail`, ...flags], { cwd: scratch });
  await open(await serve("z.trail"));
  assert.match(await panel("event").locator(".note").textContent(), /^ZGC frees memory between its pauses/);
  const freed = [];
  for (let event = 1, [, , last] = await position(); event <= last && freed.length === 0; event++) {
    await seek(event);
    const megabytes = Number(/^([\d.]+) MiB less/.exec((await facts(panel("event"))).Change)?.[1]);
    if (megabytes > 15) freed.push(await panel("event").locator("h2").textContent());
  }
  assert.match(freed.join(), /^GC start/);
});
