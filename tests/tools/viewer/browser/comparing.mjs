// Two traces at once, and the runs of a database.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { acts, shortActs } from "./acts.mjs";
import { bars, choose, open, page, panel, press, run, scratch, serve, settle, startrail, tableRows, trace, write } from "./harness.mjs";
import { bothShops } from "./shop.mjs";

test("the code panel names its trace, and shows either", async () => {
  await open(bothShops, { panels: [{ view: "bars", settings: { subject: "MethodEntry" } }], space: "app" });
  await panel("bars").getByText("Shop.parseOne").nth(1).click();
  await settle();
  assert.match(await page.locator("aside").innerText(), /300,000 calls in the whole run of whole-shop\.trail/);
  await choose(page.locator("aside"), "Trace", "brief-shop.trail");
  assert.match(await page.locator("aside").innerText(), /60,000 calls in the whole run of brief-shop\.trail/);
});

test("the overlaid table sorts by change", async () => {
  await open(bothShops, { panels: [{ view: "table", overlay: true }], space: "app" });
  await press(panel("table"), "calls in brief-shop.trail");
  assert.deepEqual((await tableRows(panel("table")))[0].slice(0, 4), ["Shop.measure(LShop$Shape;)I", "240,000", "240,000", "0 "]);
  await press(panel("table"), "change in calls");
  assert.deepEqual((await tableRows(panel("table")))[0].slice(0, 4), ["Shop.parseOne(I)I", "60,000", "300,000", "+240,000 +400.0%"]);
});

test("traces are not overlaid on different events", async () => {
  await open(await serve(shortActs, trace("calls.trail", "calls", "Acts", "1")), { panels: [{ view: "bars", overlay: true }], space: "app" });
  assert.match(await panel("bars").innerText(), /InstructionStart and MethodEntry, which cannot be overlaid/);
  await choose(panel("bars"), "Events", "MethodEntry");
  assert.deepEqual((await bars(panel("bars")))[0], ["Acts.next", "30,000", "30,000"]);
});

const bin = (low, high, share, name) =>
  `<bin type="percent" key_type="range" low_key="${low}" high_key="${high}" ${name ? `name="${name}"` : ""}>${share}</bin>`;
const results = (name, complete, mean) => write(`${name}.xml`, `<benchmark name="java Main" complete="${complete}">
  <sample-space name="whole"><metric-space name="whole"><metrics><category name="made">
    <metric name="mean"><value type="double">${mean}</value></metric>
    <metric name="size"><bins>${bin(0, 8, 0.5)}${bin(9, 16, 0.3)}${bin(17, 17, 0.15)}${bin(18, "+Inf", 0.05)}</bins></metric>
    <metric name="threads"><bins>${bin(1, 1, 0.6, "worker")}${bin(2, 2, 0.3, "worker")}${bin(3, 3, 0.1, "main")}</bins></metric>
  </category></metrics></metric-space></sample-space></benchmark>`);

async function ask(sql) {
  await panel("sql").getByLabel("SQL").fill(sql);
  await press(panel("sql"), "Run");
}

test("the benchmarks page has the digits, each bin's bounds and each thread, and marks a cut run", async () => {
  assert.throws(() => run(startrail, "db", "add", "made.db", results("a", true, 581004.71), results("b", true, 290502.36), results("c", false, 0)), { status: 3 });
  await open(await serve("made.db"));
  await panel("comparison").getByText("made.mean.value").waitFor();
  const rows = await tableRows(panel("comparison"));
  assert.deepEqual(rows[0], ["made.mean.value", "581,004.71", "290,502.36 −50.0%", "0"]);
  assert.deepEqual(await panel("comparison").locator("th").allTextContents(), ["metric", "a #1", "b #2", "c #3 (incomplete)"]);
  assert.deepEqual(rows.slice(1).map(([label, share]) => `${label}: ${share}`), [
    "made.size.bin 0 to 8: 0.5", "made.size.bin 9 to 16: 0.3", "made.size.bin 17: 0.15", "made.size.bin 18 or more: 0.05",
    "made.threads.bin worker: 0.6", "made.threads.bin worker #2: 0.3", "made.threads.bin main: 0.1",
  ]);
  assert.match(await panel("ranking").innerText(), /No run has this metric/);
  await press(panel("comparison"), "made.threads.bin worker #2");
  assert.deepEqual((await bars(panel("ranking"))).sort(), [["a #1", "0.3"], ["b #2", "0.3"], ["c #3 (incomplete)", "0.3"]]);
  await ask("SELECT 1234.56789");
  assert.deepEqual(await tableRows(panel("sql")), [["1,234.56789"]]);
  await ask("SELECT * FROM runs WHERE benchmark = 'z'");
  assert.match(await panel("sql").innerText(), /No row matches/);
});

test("Run asks again, and the page tells what a run leaves out", async () => {
  run(startrail, "db", "add", "growing.db", acts);
  await open(await serve("growing.db"));
  await ask("SELECT count(*) FROM runs");
  assert.deepEqual(await tableRows(panel("sql")), [["1"]]);
  write("lost-end.trail", fs.readFileSync(`${scratch}/${shortActs}`).subarray(0, -60));
  assert.throws(() => run(startrail, "db", "add", "growing.db", "lost-end.trail"), { status: 3 });
  await press(panel("sql"), "Run");
  assert.deepEqual(await tableRows(panel("sql")), [["2"]]);
  await panel("comparison").getByText(/lost-end #2 \(incomplete\): .*cut/).waitFor();
});
