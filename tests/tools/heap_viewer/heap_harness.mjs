// Reads and works the heap page.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { build, page, panel, run, settle, tips, write } from "../viewer/browser/harness.mjs";

/** The trace that write_layout_trace.cc describes. */
export const toy = write("toy.trail", run(`${build}/tests/tools/heap_viewer/write_layout_trace`));
export const hoard = ["-Xverify:all", "-XX:+UseG1GC", "-Xmx64m", "-cp", `${build}/java/heap_viewer_programs`, "Hoard"];

export const space = (name) => page.locator(`[data-space="${name}"]`);
export const position = async () => (await page.locator(".position").textContent()).match(/\d+/g)?.map(Number);
export const notices = () => page.locator(".notice").allTextContents();
export const tileTips = async (name) => [...(await tips(space(name), [20, 20])).keys()];
export const facts = (scope) => scope.locator("dt").evaluateAll((terms) =>
  Object.fromEntries(terms.map((term) => [term.textContent, term.nextElementSibling.textContent])));

/** For what happens in its own time. A pattern is matched, and all else must be equal. */
export async function until(read, expected) {
  for (const end = Date.now() + 30_000; ; await sleep(50)) {
    const found = await read();
    try {
      return expected instanceof RegExp ? assert.match(found, expected) : assert.deepEqual(found, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function seek(index) {
  await page.getByLabel("Event", { exact: true }).fill(String(index));
  await settle();
}

/** Gives the console's last line. */
export async function python(command) {
  await page.getByLabel("Python").fill(command);
  await page.keyboard.press("Enter");
  await settle();
  return panel("console").locator("[role=log] div").last().textContent();
}

/**
 * Runs `act` while no command reaches the server. It gets a function that has the page drawn again from a
 * state that knows nothing of those commands.
 */
export async function withCommandsHeld(url, act) {
  let release;
  let drawn = 0;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/api\/heap/, async (route) => {
    const asked = route.request().postDataJSON();
    if (asked.do === "state") drawn = asked.version;
    else await released;
    await route.fallback();
  });
  try {
    await act(async () => {
      const { version } = JSON.parse((await request(url, { do: "clearMarkers", space: 9999 }))[1]);
      // The page has drawn a state by the time that it asks for the next.
      await until(() => drawn >= version, true);
    });
  } finally {
    release();
  }
  await settle();
  await page.unrouteAll({ behavior: "wait" });
}

export async function request(url, body) {
  const response = await globalThis.fetch(url.replace("/?", "/api/heap?"), { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
  return [response.status, await response.text()];
}

export const serverState = async (url) => JSON.parse((await request(url, { do: "state", version: 0, frame: 0, scripted: 0, lines: 0 }))[1]);
