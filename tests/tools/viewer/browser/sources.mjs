// Other kinds of input: foreign, cut and poorer traces, a profiler's results, and a database.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { acts, shortActs } from "./acts.mjs";
import { bars, build, choose, open, page, panel, press, run, scratch, serve, startrail, tableRows, tipAt, tips, write } from "./harness.mjs";

test("another producer's record types fill the views that fit them", async () => {
  const url = await serve(write("shop.trail", run(`${build}/tests/tools/viewer/browser/write_shop_trace`)));
  await open(url);
  assert.deepEqual(await bars(panel("bars")), [["apple", "300"], ["<b>pear</b>", "200"], ["plum", "100"]]);
  assert.deepEqual(await panel("bars").getByLabel("By", { exact: true }).locator("option").allTextContents(), ["product", "by_card", "thread"]);
  await choose(panel("bars"), "Amount", "cents");
  assert.deepEqual((await bars(panel("bars")))[1], ["<b>pear</b>", "14,000"]);
  await press(page, "Add a view");
  assert.deepEqual(await page.locator("[role=menuitem]:disabled b").allTextContents(),
    ["Flame graph", "Call graph", "Prediction hotspot", "Stack hotspot", "Scatter plot", "Stack"]);
  await open(url, { panels: [{ view: "hotspot" }, { view: "flame" }], selection: { time: { axis: "clock", from: 0, to: 60_000 } } });
  tipAt(await tips(panel("hotspot"), [200, 18]), /^plum .*10 events in all$/);
  assert.match(await panel("flame").innerText(), /needs event MethodEntry \{ recorded: yes; \}/);
});

test("a cut trace shows what it has, under a notice", async () => {
  const whole = fs.readFileSync(`${scratch}/${acts}`);
  await open(await serve(write("cut.trail", whole.subarray(0, whole.length - 60))));
  assert.match(await page.getByRole("status").first().innerText(), /cut\.trail.* what could be read.* cut/s);
  assert.ok((await bars(panel("bars"))).some((bar) => bar.join() === "Acts.next,1,200,000"));
  assert.throws(() => run(startrail, "render", "cut.trail", "-o", "cut.html"), { status: 3 });
  assert.ok(fs.existsSync(`${scratch}/cut.html`));
});

test("a profiler's results fill the call graph and the scatter plot", async () => {
  const methods = [["f", 7, 1], ["lone\ud800", 2, 9]].map(([method, hits, cost]) => ({ class: "a.B", method, descriptor: "()V", values: { hits, cost } }));
  const results = { format: "startrail-profile", version: 1, measures: ["hits", "cost"], methods, edges: [{ from: 0, to: 1, weight: 5 }] };
  await open(await serve(write("results.json", JSON.stringify(results))));
  tipAt(await tips(panel("graph")), /^a\.B\.f\(\)V \| hits: 7 \| cost: 1 \| calls out: 5 /);
  tipAt(await tips(panel("scatter")), /^a\.B\.lone\\ud800\(\)V \| hits: 2 \| cost: 9 /);
});

test("the metrics site compares runs, and its SQL only reads", async () => {
  run(startrail, "db", "add", "study.db", shortActs, "--benchmark", "few");
  run(startrail, "db", "add", "study.db", acts, "--benchmark", "many");
  const metric = "base.methods.value";
  await open(await serve("study.db"), { panels: [], pages: { site: { metric } } });
  await panel("comparison").getByText(metric).waitFor();
  assert.deepEqual((await tableRows(panel("comparison"))).find(([name]) => name === metric), [metric, "60,009", "600,009 +899.9%"]);
  assert.deepEqual(await bars(panel("ranking")), [["many #2", "600,009"], ["few #1", "60,009"]]);
  const ask = async (sql) => {
    await panel("sql").getByLabel("SQL").fill(sql);
    await press(panel("sql"), "Run");
  };
  await ask("DELETE FROM runs");
  assert.equal(await panel("sql").locator(".notice").count(), 1);
  await ask("SELECT count(*), min(benchmark) FROM runs");
  assert.deepEqual(await tableRows(panel("sql")), [["2", "few"]]);
});
