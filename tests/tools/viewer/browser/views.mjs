// The values that each view shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { calls, url } from "./acts.mjs";
import { bars, choose, click, open, page, panel, press, tableRows, tipAt, tips } from "./harness.mjs";

async function show(view, settings, time) {
  await open(url, { panels: [{ view, settings }], selection: time && { time } });
  return panel(view);
}
const coarse = [60, 18];

test("the overview needs no set-up", async () => {
  await open(url);
  // Besides those of the loops: main, count, measure, run and five constructors.
  assert.equal(await panel("metrics").locator(".tiles div", { hasText: /\dkcalls$/ }).getAttribute("title"), "600,009");
  const timeline = await tips(panel("timeline"), [3, 20]);
  tipAt(timeline, /^GC .*System\.gc/);
  // For each turn, eight instructions of run and three of make; then seven to start and to end.
  tipAt(timeline, /^worker .* 1,100,007 bytecodes in all$/);
  tipAt(await tips(panel("flame"), coarse), /^Acts\.next\(I\)I \| 1,200,000 bytecodes with its callees/);
  assert.ok((await bars(panel("bars"))).some((bar) => bar.join() === "Acts.next,1,200,000"));
  assert.deepEqual((await bars(panel("bars", 1)))[0], ["Acts.make@1", "3,200,000"]);
});

test("the table sorts", async () => {
  const table = await show("table", { subject: "VirtualCall", by: "receiver", rows: 2 });
  // Of each four calls, the first and the last change the receiver; the very first cannot.
  assert.deepEqual(await tableRows(table), [["Acts$Square", "150,000", "49,999"], ["Acts$Circle", "50,000", "50,000"]]);
  await press(table, "misses");
  assert.equal((await tableRows(table))[0][0], "Acts$Circle");
});

test("the hotspot views", async () => {
  const plain = await tips(await show("hotspot", { axis: "calls" }), coarse);
  const next = tipAt(plain, /^Acts\.next\(I\)I \| [\d,]+ calls in calls .* 300,000 calls in all$/);
  assert.ok(next.x < tipAt(plain, /^Acts\$Circle\.area\(\)I \| [\d,]+ calls in calls .* 50,000 calls in all$/).x);
  tipAt(await tips(await show("thread-hotspot"), coarse), /^Acts\.make.*most of them on worker \| 100,000 calls/);
  const stack = await tips(await show("stack-hotspot"), coarse);
  tipAt(stack, /^Acts\.main.* on the stack, inactive/);
  tipAt(stack, /^Acts\.count.* on the stack and active/);
  tipAt(stack, /^Acts\.next.*\| called \|/);
  tipAt(await tips(await show("prediction-hotspot", { rows: 1 }), coarse), /^Acts\.measure\(I\)V@\d+ .* missed \(50\.0%\) \| 200,000 calls/);
  tipAt(await tips(await show("prediction-hotspot", { subject: "MethodEntry", rows: 1 }), coarse), /^Acts\.count.* 0 missed/);
});

// After main, count, 300,000 of next, measure and four constructors come the calls of area.
const twelveAreas = calls(400_007, 400_019);

test("the stack and event views go down to single calls", async () => {
  const stack = await tips(await show("stack", {}, twelveAreas), [10, 17]);
  assert.deepEqual([...stack.keys()].filter((tip) => tip.includes("Circle")), [400_010, 400_014, 400_018]
    .map((call) => `Acts$Circle.area()I | depth 3 on main | calls ${call.toLocaleString("en-US")} to ${(call + 1).toLocaleString("en-US")}`));
  const events = await tips(await show("events", { by: "class" }, twelveAreas), [24, 24]);
  assert.equal([...events.keys()].map((tip) => tip[5]).join(""), "SSSCSSSCSSSC");
  const instructions = await tips(await show("events", { subject: "InstructionStart" }, calls(10, 11)), [24, 24]);
  assert.deepEqual([...instructions.keys()].filter((tip) => tip.startsWith("Acts.next")).map((tip) => tip.at(-1)), ["0", "1", "2", "3"]);
});

test("the dotplot matches exactly, in order and as sets", async () => {
  const fine = [30, 30];
  const exact = await tips(await show("dotplot", { matching: "exact" }, twelveAreas), fine);
  tipAt(exact, /^100% match \| event 4: .*Circle.* event 8: .*Circle/);
  tipAt(exact, /^0% match \| event 4: .* event 5: /);
  // The intervals are SSS, CSS, SCS and SSC.
  const ordered = await tips(await show("dotplot", { matching: "ordered", interval: 3 }, twelveAreas), fine);
  tipAt(ordered, /^33% match \| interval 2 \| interval 3$/);
  await choose(panel("dotplot"), "Matching", "unordered");
  const unordered = await tips(panel("dotplot"), fine);
  tipAt(unordered, /^100% match \| interval 2 \| interval 3$/);
  tipAt(unordered, /^66% match \| interval 1 \| interval 2$/);
  assert.match(await (await show("dotplot")).innerText(), /All 600,009 calls/);
});

test("correlation and relationship", async () => {
  const dots = await tips(await show("correlation", { partners: 2 }));
  tipAt(dots, /^Acts\.measure\(I\)V@\d+ \| 150,000 calls with Acts\$Square \| 50,000 calls with Acts\$Circle$/);
  assert.ok([...dots.keys()].every((tip) => tip.startsWith("Acts.measure")));
  tipAt(await tips(await show("relationship")), /^Acts\$Worker \| 100,000 calls to Acts .* 1 calls from Acts$/);
});

test("the call graph hides and merges, and the scatter plot has each method", async () => {
  const graph = await show("graph");
  let nodes = await tips(graph);
  await click(graph, tipAt(nodes, /^Acts\$Square\.area\(\)I \| bytecodes: 300,000 \| calls: 150,000 /));
  await click(graph, tipAt(nodes, /^Acts\$Circle\.area/));
  await press(graph, "Merge");
  nodes = await tips(graph);
  tipAt(nodes, /^Acts\$Square\.area\(\)I \| 2 methods \| bytecodes: 400,000 \| calls: 200,000 /);
  await click(graph, tipAt(nodes, /^Acts\.count.* calls out: 300,000 \| callers: 1 \| callees: 1 /));
  await press(graph, "Hide");
  assert.ok(![...(await tips(graph)).keys()].some((tip) => tip.startsWith("Acts.count")));
  tipAt(await tips(await show("scatter")), /^Acts\.make\(\)\[J \| bytecodes: 300,000 \| calls: 100,000 \| objects: 100,000 \| bytes: 3,200,000 /);
  await press(page, "Add a view");
  assert.equal(await page.locator("[role=menuitem]:enabled").count(), await page.getByRole("menuitem").count());
});
