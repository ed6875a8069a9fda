// Selections, code, layouts, images and reports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { acts, callBars, calls, shortActs, url } from "./acts.mjs";
import {
  bars, choose, download, drag, here, layoutInUrl, open, page, panel, press, refine, run, scratch, serve, settle, startrail, tipAt, tips, write,
} from "./harness.mjs";

const hotspot = { view: "hotspot", settings: { axis: "calls" } };

test("a selection filters or colours other views, and the URL holds it", async () => {
  await open(url, { panels: [hotspot, callBars] });
  await drag(panel("hotspot"), [0.3, 0.5], [0.4, 0.5]);
  const { from, to } = layoutInUrl().selection.time;
  assert.deepEqual(await bars(panel("bars")), [["Acts.next", (to - from).toLocaleString("en-US")]]);
  await press(page, "Clear the time");
  await refine("\\.area");
  assert.deepEqual(await bars(panel("bars")), [["Acts$Square.area", "150,000"], ["Acts$Circle.area", "50,000"]]);
  await choose(page, "Matches", "remove");
  await page.reload();
  await settle();
  assert.deepEqual((await bars(panel("bars"))).slice(0, 2), [["Acts.next", "300,000"], ["Acts.make", "100,000"]]);
  await choose(panel("bars"), "Selection", "colour");
  const coloured = await panel("bars").locator(".track i:last-child").evaluateAll((parts) => parts.map((part) => parseInt(part.style.width)));
  assert.deepEqual(coloured, [100, 0, 33]);
  await refine("(");
  assert.match(await panel("hotspot").innerText(), /The regular expression is wrong: missing \)/);
});

test("a time that is too long to read at once says so, and is read on request", async () => {
  const selection = { time: calls(100_000, 260_000) };
  await open(await serve(acts, "--reread", "20000"), { panels: [hotspot, callBars], selection });
  assert.match(await panel("bars").innerText(), /Widened to calls/);
  assert.notDeepEqual(await bars(panel("bars")), [["Acts.next", "160,000"]]);
  await press(panel("bars"), "Read this time again in detail");
  assert.deepEqual(await bars(panel("bars")), [["Acts.next", "160,000"]]);
  assert.doesNotMatch(await page.locator("main").innerText(), /Widened|again in detail/);
});

test("a click leads to the source line and the bytecode", async () => {
  await open(url, { panels: [{ view: "bars", settings: { subject: "ObjectAlloc" } }] });
  await panel("bars").getByText("Acts.make@1").click();
  await settle();
  const current = () => page.locator("aside .chosen > *").allTextContents();
  assert.deepEqual(await current(), ["100,000", "21", "        return new long[2];"]);
  await press(page.locator("aside"), "Bytecode");
  assert.deepEqual(await current(), ["100,000", "1", "newarray "]);
});

test("a view is cloned and saved as an image, and its layout fits another trace", async () => {
  await open(url, { panels: [callBars] });
  await press(panel("bars"), "Clone");
  await choose(panel("bars", 1), "By", "thread");
  const png = await download(panel("bars").getByRole("button", { name: "Image" }));
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.equal(png.readUInt32BE(16), (await panel("bars").boundingBox()).width);
  const saved = write("saved.json", await download(page.getByRole("button", { name: "Save layout" })));
  await open(await serve(shortActs));
  await page.getByLabel("Load layout").setInputFiles(`${scratch}/${saved}`);
  await page.waitForURL(/#/);
  await settle();
  assert.deepEqual(await bars(panel("bars", 1)), [["main", "50,008"], ["worker", "10,001"]]);
});

test("render writes one page, with traces side by side and overlaid", async () => {
  const panels = [callBars, { view: "bars", overlay: true, settings: { subject: "MethodEntry", rows: 1 } }, { ...hotspot, overlay: true }];
  const layout = write("windows.json", "\ufeff" + JSON.stringify({ panels, selection: { time: calls(30_007, 50_007) } }, null, 1).replaceAll("\n", "\r\n"));
  run(startrail, "render", acts, shortActs, "--layout", layout, "-o", "report.html");
  await open(`file://${scratch}/report.html`);
  assert.deepEqual(await bars(panel("bars")), [["Acts.next", "20,000"], ["Acts$Square.area", "15,000"], ["Acts$Circle.area", "5,000"]]);
  assert.deepEqual(await bars(panel("bars", 1)), [["Acts.next", "20,000", "0"], ["Acts$Square.area", "0", "15,000"]]);
  tipAt(await tips(panel("hotspot"), [200, 18]), /^Acts\.next.* 20,000 calls in all in acts\.trail \| 0 calls in all in short\.trail$/);
  assert.throws(() => run(startrail, "render", acts, "--layout", write("bad.json", '{"panels":[{"view":"pie"}]}'), "-o", "bad.html"),
    /bad\.json: not a layout: there is no view "pie"/);
});

test("a layout and a trace of version 1 show what they did", async () => {
  const released = `${here}/../../../compatibility/v1`;
  await open(await serve(`${released}/run.trail`, "--layout", `${released}/layout.json`));
  assert.deepEqual(await bars(panel("bars")), [["Profiled.leaf", "11"], ["Profiled.down", "6"]]);
  tipAt(await tips(panel("hotspot"), [40, 12]), /^Profiled \|/);
});

test("--thread, --under, --at and --app choose a part of the run", async () => {
  const shapes = [["Acts$Square.area", "15,000"], ["Acts$Circle.area", "5,000"], ["Acts$Square.<init>", "3"]];
  for (const [words, space, expected] of [
    [["--thread", "work*"], "whole", [["Acts.make", "10,000"], ["Acts$Worker.run", "1"]]],
    [["--under", "Acts.measure"], "whole", shapes],
    [["--at", "Acts.measure"], "whole", shapes],
    [["--app", "Acts$"], "app", shapes],
  ]) {
    await open(await serve(shortActs, ...words), { panels: [callBars], space });
    assert.deepEqual(await bars(panel("bars")), expected);
    assert.throws(() => run(startrail, "render", shortActs, words[0], "nothing", "-o", "none.html"), /matches no|no method/);
  }
});
