// What the user does stays done while the server's answers are late, and each step builds on the last.
import assert from "node:assert/strict";
import { test } from "node:test";
import { click, open, page, panel, serve } from "../viewer/browser/harness.mjs";
import { position, request, serverState, space, tileTips, toy, withCommandsHeld } from "./heap_harness.mjs";

const url = await serve(toy, toy, "--script", "example:log_collections");
const control = (label) => page.getByLabel(label, { exact: true });
const plain = { enabled: true, period: 1, delay: 0, pause: false };

test("no edit of a filter is undone by an older answer, by the next edit, or by another tab's", async () => {
  await open(url);
  const shown = () => Promise.all([control("GC start (major) enabled").isChecked(), control("GC end (major) pause").isChecked(), control("GC end (minor) period").inputValue()]);
  await withCommandsHeld(url, async (redraw) => {
    await control("GC start (major) enabled").uncheck();
    await redraw();
    await control("GC end (major) pause").check();
    await request(url, { do: "filter", type: 0, delay: 7 });
    await control("GC end (minor) period").focus();
    for (let presses = 0; presses < 3; presses++) {
      await page.keyboard.press("ArrowUp");
      await redraw();
    }
    assert.deepEqual(await shown(), [false, true, "4"]);
  });
  assert.deepEqual(await shown(), [false, true, "4"]);
  const { eventNames, filters } = await serverState(url);
  const changes = { [eventNames[0]]: { delay: 7 }, "GC start (major)": { enabled: false }, "GC end (major)": { pause: true }, "GC end (minor)": { period: 4 } };
  assert.deepEqual(filters, eventNames.map((name) => ({ ...plain, ...changes[name] })));
});

test("arrow keys and steps lose no presses", async () => {
  await click(space("Heap"), { x: 20, y: 20 });
  await withCommandsHeld(url, async (redraw) => {
    for (const key of ["ArrowRight", "m", "ArrowRight", "m", "m", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    await control("Step forward").click();
    await control("Step back").click();
    await control("Event").focus();
    for (let presses = 0; presses < 3; presses++) {
      await page.keyboard.press("ArrowRight");
      await redraw();
    }
  });
  assert.deepEqual([await panel("tile").locator("h2").textContent(), await position()], ["Region 3 in Heap", [3, 0, 19]]);
  assert.deepEqual((await tileTips("Heap")).flatMap((tip, tile) => (tip.endsWith("marked") ? [tile] : [])), [1]);
});

test("menus, a script's box, Play and the console's history keep what was done", async () => {
  await withCommandsHeld(url, async (redraw) => {
    await control("Speed").selectOption("1");
    await control("Show").selectOption("1");
    await control("Enable example:log_collections.py").uncheck();
    await control("Play").click();
    await control("Python").fill("6 * 7");
    await page.keyboard.press("Enter");
    await redraw();
    await page.keyboard.press("ArrowUp");
    assert.deepEqual(await Promise.all([...["Speed", "Show", "Python"].map((label) => control(label).inputValue()), control("Enable example:log_collections.py").isChecked()]),
      ["1", "1", "6 * 7", false]);
    await control("Pause").click();
  });
  const { rate, source, playing, scripts } = await serverState(url);
  assert.deepEqual([rate, source, playing, scripts[0].enabled], [1, 1, false, false]);
});

test("a command that fails leaves its control as the server has it", async () => {
  await page.route(/api\/heap/, (route) => (route.request().postDataJSON().do === "filter" ? route.fulfill({ status: 400, body: "Refused." }) : route.fallback()));
  await control("GC start (minor) pause").click();
  await page.getByText("Refused.").waitFor();
  assert.equal(await control("GC start (minor) pause").isChecked(), false);
  await page.unrouteAll({ behavior: "wait" });
});
