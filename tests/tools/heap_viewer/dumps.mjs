// The heap page on the dumps of traces and HPROF files.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { build, choose, jdkTool, open, page, panel, press, run, scratch, serve, settle, startrail, tableRows, write } from "../viewer/browser/harness.mjs";
import { hoard, notices } from "./heap_harness.mjs";

const boxRow = async () => {
  await page.getByLabel("Class", { exact: true }).fill("hoard$box");
  return (await tableRows(panel("histogram"))).find(([name]) => name === "Hoard$Box");
};
const refusal = (...words) => spawnSync(startrail, words, { cwd: scratch, encoding: "utf8" }).stderr;

test("a JVM's dumps show as a histogram, a dominator tree and paths", async () => {
  execFileSync(jdkTool("java"), [`-agentpath:${build}/libstartrail.so=spec=heap,heapdump=gc:1,out=hoard.trail`, ...hoard], { cwd: scratch, input: "\n\n" });
  await open(await serve("hoard.trail"));
  // A box has 16 bytes, and its array 100,016.
  assert.deepEqual(await boxRow(), ["Hoard$Box", "20", "320", "2,000,640"]);
  await choose(page, "Dump", "1");
  await press(page, "What class Hoard keeps alive");
  await press(page, "What Hoard$Box[] keeps alive");
  const boxes = panel("dominators").getByRole("button", { name: "Hoard$Box", exact: true });
  assert.equal(await boxes.count(), 10);
  await boxes.first().click();
  await settle();
  assert.deepEqual((await tableRows(panel("path"))).slice(-2).map(([via, , name]) => [via.replace(/\d/, "N"), name]), [["static BOXES", "Hoard$Box[]"], ["[N]", "Hoard$Box"]]);
});

test("a click on a class brings the path that holds most of it into view", async () => {
  await choose(page, "Dump", "2");
  await page.getByLabel("Class", { exact: true }).fill("byte[]");
  for (let clicks = 0; clicks < 2; clicks++) {
    await page.locator(".transport").evaluate((bar) => bar.parentElement.querySelector("main").scrollIntoView());
    await press(panel("histogram"), "byte[]");
    const { y, height } = await panel("path").boundingBox();
    assert.ok(y >= 0 && y + height <= page.viewportSize().height, `${y} + ${height}`);
  }
  const rows = await tableRows(panel("path"));
  assert.deepEqual(rows.slice(-3).map(([via, , , , count, held]) => [via, count, held]),
    ["static BOXES", "[0]", ".bytes"].map((via) => [via, "20", "2,000,320"]));
  const all = Number((await tableRows(panel("histogram"))).find(([name]) => name === "byte[]")[2].replaceAll(",", ""));
  const share = /hold ([\d.]+)% of its reachable bytes: 1.908 MiB in 20 objects/.exec(await panel("path").locator("header").textContent())[1];
  assert.ok(Math.abs(share - 200_032_000 / all) < 0.5, share);
});

test("the leak suspects name the holder and its growth, and each id opens its object", async () => {
  await press(panel("suspects"), "Find them");
  // The array has 2,016 bytes, and each of its 20 boxes 100,032. Dump 1 had 10.
  assert.match(await panel("suspects").locator("h3").first().textContent(), /^Hoard\.BOXES holds 1\.91 MiB, [\d.]+% of the heap; 976\.9 KiB more than in dump 1$/);
  const first = panel("suspects").locator(".suspect").first();
  assert.deepEqual((await tableRows(first.locator(".contents")))[0].slice(0, 3), ["byte[]", "20", "2,000,320"]);
  await first.locator(".chain button.link").last().click();
  await settle();
  assert.deepEqual((await tableRows(panel("fields"))).map(([field, type, , , length]) => [field, type, length]), [["this", "Hoard$Box", "–"], ["bytes", "byte[]", "100,000"]]);
  await panel("fields").locator("td button.link").last().click();
  await settle();
  assert.deepEqual((await tableRows(panel("fields")))[200].slice(0, 3), ["[199]", "byte", "0"]);
});

test("view opens HPROF files, alone or beside a trace, and says what is wrong with one", async () => {
  run(startrail, "export", "hprof", "hoard.trail", "--dump", "first", "-o", "hoard.hprof");
  await open(await serve("hoard.hprof"));
  assert.deepEqual([await boxRow(), await notices(), await panel("no layout").count()], [["Hoard$Box", "10", "160", "1,000,320"], [], 0]);
  await press(panel("histogram"), "Hoard$Box");
  assert.equal((await tableRows(panel("path"))).at(-1).at(-1), "100.0%");

  const whole = fs.readFileSync(`${scratch}/hoard.hprof`);
  await open(await serve("hoard.trail", write("cut.hprof", whole.subarray(0, whole.length - 20))));
  assert.match((await notices()).join(), /cut\.hprof: byte \d+: the file is cut short/);
  await choose(page, "Show", "1");
  assert.equal((await boxRow())[1], "20");
  assert.match(refusal("view", write("stub.hprof", whole.subarray(0, 40))), /stub\.hprof: byte \d+: the file is cut short/);
  assert.match(refusal("render", "hoard.hprof", "-o", "hoard.html"), /use startrail view/);
});
