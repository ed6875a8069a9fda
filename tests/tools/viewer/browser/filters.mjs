// What the switch, an expression, a site and a time do to each view.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { acts, callBars, calls, shortActs, url } from "./acts.mjs";
import {
  bars, choose, download, layoutInUrl, open, page, panel, press, refine, run, scratch, serve, settle, startrail, tipAt, tips, trace, write,
} from "./harness.mjs";
import { shop, shopUrl } from "./shop.mjs";

const applicationOnly = page.getByLabel("Application only");
const namesOf = async (scope) => (await bars(scope)).map(([name]) => name);
const titlesOf = (found) => new Set([...found.keys()].map((tip) => tip.split(/\(| \|/)[0]));
const coarse = [25, 17];

test("the overview and its report open on the application, and the switch brings the JDK back", async () => {
  run(startrail, "render", shop, "-o", "overview.html");
  for (const address of [shopUrl, `file://${scratch}/overview.html`]) {
    await open(address);
    assert.ok(await applicationOnly.isChecked());
    const shown = [...await namesOf(panel("bars")), ...await namesOf(panel("bars", 1)), ...titlesOf(await tips(panel("flame"), coarse))];
    assert.ok(shown.includes("Shop.parseOne"));
    assert.deepEqual(shown.filter((name) => !/^(Shop|all$)/.test(name)), []);
    await applicationOnly.uncheck();
    await settle();
    assert.ok((await namesOf(panel("bars", 1))).some((name) => !name.startsWith("Shop")));
  }
});

test("the application's totals are those of the commands", async () => {
  await open(shopUrl);
  const { spaces } = JSON.parse(run(startrail, "metrics", shop, "--format", "json"));
  const bytecodes = (space) => spaces[space]["base.instructions.value"].toLocaleString("en-US");
  assert.match(await panel("bars").innerText(), new RegExp(`${bytecodes("app")} bytecodes over \\d+ rows, and ${bytecodes("lib")} more in the library`));
  const flat = String(run(startrail, "report", "flat", shop, "--space", "app", "--by", "bytecodes"));
  tipAt(await tips(panel("flame"), coarse), new RegExp(`^all \\| ${/([\d,]+) bytecodes/.exec(flat)[1]} bytecodes`));
});

test("a trace without application code has no switch, and a layout's is void there", async () => {
  await open(await serve(trace("version.trail", "calls", "-version")), { panels: [callBars], space: "app" });
  assert.equal(await applicationOnly.count(), 0);
  assert.equal((await bars(panel("bars"))).length, 3);
  assert.match(await panel("bars").innerText(), /no application code/);
});

test("a page names the main class, and no property value or argument", async () => {
  await open(shopUrl);
  assert.match(await page.locator(".sources").getAttribute("title"), /-Ddb\.user=\.\.\. Shop$/);
  assert.doesNotMatch(String(run(startrail, "render", shop, "-o", "-")), /hunter2|open-sesame/);
});

test("a click keeps the expression that found its row", async () => {
  await open(url, { panels: [callBars, callBars] });
  await refine("\\.area");
  await panel("bars").getByText("Acts$Circle.area").click();
  await settle();
  assert.equal(await page.getByLabel("Regular expression").inputValue(), "\\.area");
  const both = ["Acts$Square.area", "Acts$Circle.area"];
  assert.deepEqual([await namesOf(panel("bars")), await namesOf(panel("bars", 1))], [both, ["Acts$Circle.area"]]);
  await press(page, "Clear the entities");
  assert.deepEqual([await namesOf(panel("bars")), await namesOf(panel("bars", 1))], [both, both]);
  await refine("next");
  assert.deepEqual(await namesOf(panel("bars")), ["Acts.next"]);
});

test("an expression for threads still holds after a click on a class", async () => {
  const byClass = { view: "bars", settings: { subject: "MethodEntry", by: "class" } };
  await open(url, { panels: [byClass, callBars], selection: { entities: { entity: "Thread", pattern: "worker" } } });
  await panel("bars").getByText("Acts", { exact: true }).click();
  await settle();
  assert.deepEqual(await bars(panel("bars", 1)), [["Acts.make", "100,000"]]);
});

test("every view says that an expression or a name matches nothing, with the nearest", async () => {
  const views = ["bars", "timeline", "flame", "graph", "events", "dotplot"];
  await open(url, { panels: views.map((view) => ({ view, follow: view === "timeline" ? "colour" : "filter" })) });
  await refine("mesure");
  for (const view of views) assert.match(await panel(view).innerText(), /No method of this trace matches 'mesure'.*'Acts\.measure'/, view);
  await refine("Acts$Square");
  assert.match(await panel("bars").innerText(), /for that very text, type Acts\\\$Square/);
  await choose(page, "Matches", "remove");
  assert.match(await panel("bars").innerText(), /Acts\.next.*No method of this trace matches/s);
  await refine("area");
  assert.doesNotMatch(await page.locator("main").innerText(), /No method/);
  await open(url, { panels: [callBars], selection: { entities: { entity: "Class", names: ["Acts.Square"] } } });
  assert.match(await panel("bars").innerText(), /No class of this trace is 'Acts\.Square'; did you mean 'Acts\$Square'/);
});

test("the page says that the spec's scope matched nothing", async () => {
  await open(await serve(trace("typo.trail", write("typo.sj", "use calls; scope { include class Atcs; }"), "Acts", "1")));
  assert.match(await page.getByRole("status").first().innerText(), /Atcs.*did you mean 'Acts'/);
});

test("a site narrows the flame graph, and the call graph keeps each method's own counts", async () => {
  await open(url, { panels: [{ view: "bars", settings: { subject: "VirtualCall", by: "site" } }, { view: "flame" }, { view: "graph" }] });
  await panel("bars").locator(".row").first().click();
  await settle();
  assert.deepEqual(titlesOf(await tips(panel("flame"), [4, 17])), new Set(["all", "Acts.main", "Acts.measure", "Acts$Square.area", "Acts$Circle.area"]));
  assert.match(await panel("flame").innerText(), /Filtered to the selected sites' methods/);
  const nodes = await tips(panel("graph"), [8, 8]);
  assert.deepEqual(titlesOf(nodes), new Set(["Acts.measure", "Acts$Square.area", "Acts$Circle.area"]));
  tipAt(nodes, /^Acts\.measure\(I\)V \| bytecodes: [\d,]{9} \| calls: 1 \| objects: 5 .* calls out: 200,004 \| callers: 1 \| callees: 4 /);
  tipAt(nodes, /^Acts\$Circle\.area\(\)I \| bytecodes: 100,000 \| calls: 50,000 /);
});

test("a selected method's caller has its own counts, and a removed method leaves the flame graph", async () => {
  await open(url, { panels: [{ view: "graph" }, { view: "flame" }], selection: { entities: { entity: "Method", pattern: "next" } } });
  tipAt(await tips(panel("graph"), [8, 8]), /^Acts\.count\(I\)V \| bytecodes: [\d,]{9} \| calls: 1 /);
  await choose(page, "Matches", "remove");
  const frames = titlesOf(await tips(panel("flame"), coarse));
  assert.ok(frames.has("Acts.count") && !frames.has("Acts.next"));
});

test("the stack view keeps separate calls apart, and one call whole", async () => {
  const extents = async (time, method) => {
    await open(url, { panels: [{ view: "stack" }], selection: { time } });
    return [...(await tips(panel("stack"), [15, 17])).keys()].filter((tip) => tip.startsWith(method)).map((tip) => tip.split("| calls ")[1]);
  };
  assert.deepEqual(await extents(calls(100, 104), "Acts.next"), ["100 to 101", "101 to 102", "102 to 103", "103 to 104"]);
  assert.deepEqual(await extents(calls(100, 104), "Acts.count"), ["100 to 104"]);
  // So long a time is summed up by phrases.
  assert.deepEqual(await extents(calls(1000, 290_000), "Acts.count"), ["1,000 to 290,000"]);
});

test("a zoom stays inside the run", async () => {
  const time = () => layoutInUrl().selection?.time;
  await open(url, { panels: [{ view: "hotspot", settings: { axis: "calls" } }], selection: { time: calls(550_000, 590_000) } });
  await press(page, "Later");
  await press(page, "Later");
  assert.deepEqual(time(), calls(560_009, 600_009));
  await press(page, "Zoom out");
  assert.deepEqual(time(), calls(440_009, 600_009));
  const before = page.url();
  await panel("hotspot").locator("canvas").dispatchEvent("wheel", { ctrlKey: true, deltaY: 100, clientX: 300, clientY: 200 });
  await page.waitForURL((now) => String(now) !== before);
  assert.equal(time().to, 600_009);
  await press(page, "Zoom out");
  assert.equal(time(), undefined);
});

test("a layout that was saved while zoomed shows all of a shorter trace, and says so", async () => {
  await open(url, { panels: [callBars], selection: { time: calls(400_007, 400_019) } });
  const saved = write("zoomed.json", await download(page.getByRole("button", { name: "Save layout" })));
  run(startrail, "render", shortActs, "--layout", saved, "-o", "zoomed.html");
  for (const address of [await serve(shortActs, "--layout", saved), `file://${scratch}/zoomed.html`]) {
    await open(address);
    assert.deepEqual((await bars(panel("bars")))[0], ["Acts.next", "30,000"]);
    assert.match(await page.getByRole("status").innerText(), /calls 400,007 to 400,019, which is past the end of the run/);
  }
  // Beside a trace that has that time, all of the shorter one would be no comparison.
  fs.writeFileSync(`${scratch}/zoomed.html`, run(startrail, "render", acts, shortActs, "--layout", saved, "-o", "-"));
  await open(`file://${scratch}/zoomed.html`);
  assert.deepEqual(await bars(panel("bars")), [["Acts$Square.area", "9"], ["Acts$Circle.area", "3"]]);
  assert.match(await panel("bars").innerText(), /This trace ends before the selected time/);
});
