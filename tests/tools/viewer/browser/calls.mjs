// The cost of each call. CallCosts.java has the figures in its comments.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, open, page, panel, press, serve, settle, tableRows, tipAt, tips, trace } from "./harness.mjs";

const costs = trace("costs.trail", "metrics,include=CallCosts*", "CallCosts");

test("the calls page sorts by cost, and opens one call's flame graph", async () => {
  await open(await serve(costs), { panels: [], page: "calls" });
  assert.match(await panel("calls").innerText(), /No test ran/);
  await page.getByLabel("Calls", { exact: true }).fill("@Costed");
  await page.getByLabel("Calls", { exact: true }).press("Enter");
  await panel("calls").locator("tbody tr").first().waitFor();
  await settle();
  assert.deepEqual((await tableRows(panel("calls"))).map((row) => row.slice(0, 9)), [
    ["CallCosts.twoSums", "3,000", "612,000", "204", "24", "204", "384", "9,000", "0"],
    ["CallCosts.allocate", "3,000", "12,000", "4", "4", "4", "4", "3,000", "108,000"]]);
  await press(panel("calls"), "bytes");
  assert.equal((await tableRows(panel("calls")))[0][0], "CallCosts.allocate");

  await press(panel("calls"), "CallCosts.twoSums");
  tipAt(await tips(panel("call")), /CallCosts.sum.* \| 378 bytecodes/);
  await choose(panel("call"), "Call", "least");
  tipAt(await tips(panel("call")), /CallCosts.sum.* \| 18 bytecodes/);
});

test("the calls page of two traces puts the largest growth first", async () => {
  const withoutSums = trace("own.trail", "metrics,include=CallCosts*,exclude=CallCosts.sum", "CallCosts");
  await open(await serve(withoutSums, costs), { panels: [], page: "calls", pages: { calls: { choice: "@Costed" } } });
  assert.deepEqual((await tableRows(panel("calls"))).map((row) => row.slice(0, 4)),
    [["CallCosts.twoSums", "6", "204", "+198"], ["CallCosts.allocate", "4", "4", "0"]]);
});
