// Phase detection, on programs whose phases are known.
import assert from "node:assert/strict";
import { test } from "node:test";
import { url } from "./acts.mjs";
import { bars, choose, jdkTool, layoutInUrl, open, page, panel, press, run, serve, settle, trace, write } from "./harness.mjs";
import { phaseProgram } from "./phase_programs.mjs";
import { bothShops, shopUrl } from "./shop.mjs";

const hotspot = { view: "hotspot", settings: { rows: 10 } };
const callBars = { view: "bars", settings: { subject: "MethodEntry", rows: 50 } };

/** Gives what the page says of the outcome. */
async function detect(detector) {
  if (await panel("hotspot").getByLabel("Detector").count() === 0) await press(panel("hotspot"), "Phases");
  if (detector) await choose(panel("hotspot"), "Detector", detector);
  const before = page.url();
  await press(panel("hotspot"), "Detect");
  await page.waitForURL((now) => String(now) !== before);
  await settle();
  return panel("hotspot").locator("output").textContent();
}

/** For each trace and each of the phases on the page, the calls of the methods that match. */
async function callsByPhase(pattern) {
  const callsIn = async (source, from, to) => {
    const selection = { time: { axis: "steps", from, to }, entities: { entity: "Method", pattern } };
    const answer = await page.request.post(page.url().replace("/?", "/api/panel?"), { data: { panel: { ...callBars, source }, selection } });
    const [{ data: { rows, measures } }] = await answer.json();
    return Object.fromEntries(rows.map((name, row) => [name.split("(")[0], measures[0].values[row]]));
  };
  const traces = [];
  for (const [source, lines] of Object.values(layoutInUrl().phases).entries()) {
    const edges = [0, ...lines.map(([step]) => step), 2 ** 50];
    traces.push([]);
    for (let phase = 1; phase < edges.length; phase++) traces[source].push(await callsIn(source, edges[phase - 1], edges[phase]));
  }
  return traces;
}

const inShopLoops = "^Shop\\.(parseOne|measure|make|checksum)";
const shopPhases = (lines) => [{}, { "Shop.parseOne": lines }, { "Shop.measure": 240_000 }, { "Shop.make": 100_000, "Shop.checksum": 100_000 }];

test("Shop has three phases after its start-up, and no call is on the wrong side of a line", async () => {
  for (const [space, outcome] of [["whole", "4 phases"], ["app", "3 phases, and one stretch without such events"]]) {
    await open(shopUrl, { panels: [hotspot], space });
    assert.equal(await detect(), outcome);
    assert.deepEqual(await callsByPhase(inShopLoops), [shopPhases(300_000)]);
  }
});

test("phases are those of what the view's filter lets through", async () => {
  await open(shopUrl, { panels: [hotspot], selection: { entities: { entity: "Method", pattern: "^Shop\\.make" } } });
  assert.equal(await detect(), "one phase, and one stretch without such events");
  const [[before, during]] = await callsByPhase("^Shop\\.(parseOne|measure|make)");
  assert.deepEqual([before, during], [{ "Shop.parseOne": 300_000, "Shop.measure": 240_000 }, { "Shop.make": 100_000 }]);
});

test("each of two traces has its own phases, and its own lines when they are overlaid", async () => {
  await open(bothShops, { panels: [{ ...hotspot, overlay: true }, callBars], space: "app" });
  assert.match(await detect(), /^brief-shop\.trail: 3 phases.*; whole-shop\.trail: 3 phases/);
  const layout = layoutInUrl();
  assert.deepEqual(await callsByPhase(inShopLoops), [shopPhases(60_000), shopPhases(300_000)]);
  const picture = () => panel("hotspot").locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const withBoth = await picture();
  await choose(page, "Phase", "1");
  assert.deepEqual((await bars(panel("bars"))).filter(([, count]) => count.length > 1), [["Shop.parseOne", "60,000"], ["Shop.parseOne", "300,000"]]);
  await open(bothShops, { ...layout, phases: { 0: layout.phases[0] } });
  assert.notEqual(await picture(), withBoth);
});

test("generated programs are cut exactly at their phases", async () => {
  const programs = [1, 2, 3, 4].map(phaseProgram);
  run(jdkTool("javac"), ...programs.map(({ name, source }) => write(`${name}.java`, source)));
  const all = await serve(...programs.map(({ name }) => trace(`${name}.trail`, "calls", name)));
  await open(all, { panels: [hotspot] });
  await detect();
  assert.deepEqual(await callsByPhase("\\.own"), programs.map(({ calls }) => [{}, ...calls]));
});

test("selected entities start phases too, and the lines carry over to another axis", async () => {
  const inBytes = { view: "hotspot", settings: { subject: "ObjectAlloc", axis: "bytes" }, follow: "ignore" };
  await open(url, { panels: [{ ...hotspot, settings: { axis: "calls" } }, inBytes], selection: { entities: { entity: "Method", pattern: "area" } } });
  const picture = () => panel("hotspot", 1).locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const without = await picture();
  const lines = () => layoutInUrl().phases[0].map(([, , call]) => call);
  // Before the first call of area come main, count, 300,000 of next, measure and four constructors.
  await detect("trigger");
  assert.deepEqual(lines(), [300_007]);
  await detect("set");
  assert.deepEqual(lines(), [300_007, 500_007]);
  assert.notEqual(await picture(), without);
  await press(page, "Clear the phases");
  assert.equal(await picture(), without);
});
