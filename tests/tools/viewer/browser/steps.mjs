// Stepping through Dates.java, whose 40th date does not exist.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { choose, here, layoutInUrl, open, page, panel, press, serve, settle, trace } from "./harness.mjs";

const sources = path.join(here, "../../../end_to_end/programs");
const good = trace("good.trail", "metrics,values=Dates.parse", "Dates", "0", "java.lang.Object");
assert.throws(() => trace("bad.trail", "metrics,values=Dates.parse", "Dates", "40", "java.lang.Object"));

const line = async () => Number(await panel("source").locator(".chosen .place").innerText());

async function linesAfter(...keys) {
  const lines = [];
  for (const key of keys) {
    await page.keyboard.press(key);
    await settle();
    lines.push(await line());
  }
  return lines;
}

test("the keys step both ways, and the URL holds the place", async () => {
  const url = await serve("bad.trail", "--source-path", sources, "--at", "Dates.java:54#40");
  await open(url);
  assert.equal(await line(), 54);
  assert.deepEqual(await linesAfter("ArrowRight", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"), [22, 23, 24, 26, 17]);
  assert.deepEqual(await linesAfter("ArrowLeft", "ArrowUp", "ArrowUp", "Shift+O", "ArrowUp", "ArrowDown", "ArrowRight", "o"), [26, 24, 23, 54, 52, 54, 22, 56]);
  await open(url, layoutInUrl());
  assert.equal(await line(), 56);
});

test("it jumps to a place, an exception and the first difference, and shows values when asked", async () => {
  await open(await serve("bad.trail", good, "--source-path", sources), { panels: [], page: "steps" });
  assert.equal(await line(), 42);
  await press(page, "First difference");
  assert.equal(await line(), 23);
  assert.match(await panel("tree").locator(".chosen .link").getAttribute("title"), /^Dates\.make#40$/);
  await press(page, "Next exception");
  assert.match(await panel("stack").innerText(), /Throws java\.time\.DateTimeException/);
  assert.doesNotMatch(await page.locator("main").innerText(), /2021-02-31/);
  await choose(page, "Values", "shown");
  assert.match(await panel("stack").innerText(), /\("2021-02-31"\)/);

  await page.getByLabel("Place", { exact: true }).fill("Dates.swallow#3");
  await page.getByLabel("Place", { exact: true }).press("Enter");
  await page.getByText("the trace has 2 calls of Dates.swallow").waitFor();
});

test("the tree opens a level at a time, and a page at a time", async () => {
  await open(await serve(trace("rounds.trail", "bytecode,include=CallCosts*", "CallCosts")), { panels: [], page: "steps" });
  assert.equal(await panel("tree").locator(".call").count(), 101);
  await press(panel("tree"), "Calls of CallCosts.twoSums#3");
  assert.match(await panel("tree").innerText(), /twoSums\s+384\s+CallCosts\.sum\s+189\s+CallCosts\.sum\s+189/);
  await press(panel("tree"), "More calls");
  assert.equal(await panel("tree").locator(".call").count(), 203);
});
