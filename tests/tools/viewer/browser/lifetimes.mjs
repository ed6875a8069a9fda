// Exact lifetimes. Lives.java has the figures in its comments.
import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, open, page, panel, press, serve, tableRows, tipAt, tips, trace } from "./harness.mjs";

const lives = trace("lives.trail", "graph", "Lives");

test("the lifetimes page has each site's figures, and its survival curve beside the whole", async () => {
  await open(await serve(lives), { panels: [], page: "lifetimes" });
  await choose(page, "Sites", "app");
  assert.deepEqual((await tableRows(panel("deaths"))).map((row) => row.slice(1)), [
    ["byte[]", "300,000", "300", "300", "0", "0", "0", "0"],
    ["int[]", "2,400", "100", "100", "3,000", "3,000", "3,000", "2,000"]]);
  await press(panel("deaths"), "Lives.main Lives.java:11");
  const shown = await tips(panel("survival"));
  tipAt(shown, /After 2 KiB \| all: 100 alive, 25.0% \| .*: 100 alive, 100.0%/);
  tipAt(shown, /After 4 KiB \| all: 0 alive/);
});
