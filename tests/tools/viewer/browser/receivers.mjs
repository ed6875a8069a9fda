// The receivers of call sites, and their misses.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls } from "./acts.mjs";
import { bars, javaWords, open, panel, run, serve, tableRows, tipAt, tips, trace, write } from "./harness.mjs";

const spec = write("receivers.sj", "use metrics;\nscope { include class Receivers*; }\n");
const receivers = await serve(trace("receivers.trail", spec, "Receivers"));

test("a site shows all its receivers, however rare, and whatever their names", async () => {
  await open(receivers, { panels: [{ view: "correlation", settings: { pairs: 2 } }, { view: "correlation", settings: { pairs: 6 } }] });
  const rows = (index) => tips(panel("correlation", index), [400, 9]);
  tipAt(await rows(0), /^Receivers\.skewed.* \| 199,999 calls with Receivers\$\$Lambda\S+ \| 1 calls with Receivers\$\$Lambda\S+$/);
  const dots = await rows(1);
  tipAt(dots, /^Receivers\.lambdas[^|]*(\| 30,000 calls with Receivers\$\$Lambda\S+ ?){3}$/);
  tipAt(dots, /^Receivers\.plugins.* \| 2,000 calls with Receivers\$Plugin \| 1,000 calls with Receivers\$Plugin#2$/);
});

test("lambdas that the JVM does not number are named by what they call", { skip: Number(process.env.STARTRAIL_NEWEST_RELEASE ?? 0) < 21 }, async () => {
  run(`${process.env.STARTRAIL_NEWEST_JDK}/bin/java`, ...javaWords("lambdas.trail", spec), "Receivers");
  const lambdas = await serve("lambdas.trail");
  const three = ["{Math::abs}", "{lambda$main$0}", "{lambda$main$1}"].map((target) => `Receivers$$Lambda${target}`);
  const panels = [{ view: "bars", settings: { subject: "VirtualCall", by: "receiver" } }, { view: "bars", settings: { subject: "MethodEntry" } }];
  await open(lambdas, { panels, selection: { entities: { entity: "Site", pattern: "^Receivers\\.lambdas" } } });
  assert.deepEqual(await bars(panel("bars")), three.map((name) => [name, "30,000"]));
  assert.deepEqual(await bars(panel("bars", 1)), three.map((name) => [`${name}.applyAsInt`, "30,000"]));
  // As a layout of version 1 has them.
  await open(lambdas, { panels: [panels[1]], selection: { entities: { entity: "Method", names: ["Receivers$$Lambda.applyAsInt(I)I"] } } });
  assert.equal((await bars(panel("bars"))).length, 3);
});

test("a site that changes its receiver after a long time has that miss in a zoom too", async () => {
  const table = { view: "table", settings: { subject: "VirtualCall", by: "method" } };
  // Every turn of the loops is two calls or more, so this is far from the first call of seldom.
  await open(receivers, { panels: [table], selection: { time: calls(585_000, 9_000_000), entities: { entity: "Method", pattern: "seldom" } } });
  assert.deepEqual((await tableRows(panel("table"))).map((row) => row.slice(1)), [["1", "1"]]);
});
