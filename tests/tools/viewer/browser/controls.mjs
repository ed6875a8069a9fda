// The theme and the keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { callBars, shortActs, url } from "./acts.mjs";
import { open, page, panel, press, run, scratch, serve, settle, startrail } from "./harness.mjs";
import { shopUrl } from "./shop.mjs";

const theme = () => page.locator("html").getAttribute("data-theme");

test("the theme outlasts a reload, on another port and in a report too", async () => {
  run(startrail, "render", shortActs, "-o", "themed.html");
  for (const [first, next] of [[url, shopUrl], [`file://${scratch}/themed.html`, `file://${scratch}/themed.html`]]) {
    await open(first, { panels: [callBars] });
    await press(page, "Dark");
    await open(next, { panels: [callBars] });
    assert.equal(await theme(), "dark");
    await press(page, "Light");
    await page.reload();
    await settle();
    assert.equal(await theme(), "light");
  }
});

test("Escape closes the menu of views, the phases' controls and the code, one at a time", async () => {
  await open(url, { panels: [{ view: "hotspot" }, callBars] });
  await panel("bars").getByText("Acts.next").click();
  await press(panel("hotspot"), "Phases");
  await press(page, "Add a view");
  const parts = [page.getByRole("menu"), page.getByLabel("Detector"), page.locator("aside")];
  for (const [closed, part] of parts.entries()) {
    assert.deepEqual(await Promise.all(parts.map((each) => each.count())), parts.map((_, at) => Number(at >= closed)));
    await page.keyboard.press("Escape");
    await part.waitFor({ state: "detached" });
  }
});

test("Escape closes the heap page's menu of scripts", async () => {
  await page.goto(await serve("--heap", "--scripts", scratch));
  await panel("scripts").getByRole("button", { name: "Open" }).click();
  await page.getByRole("menu").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("menu").waitFor({ state: "detached" });
});
