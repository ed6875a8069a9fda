// Real traces, real servers and one Chromium, shared by all tests.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.join(here, "../../../..");
export const build = process.env.STARTRAIL_BUILD ?? path.join(root, "build");
export const startrail = path.join(build, "startrail");
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "viewer-test-"));
export const jdkTool = (name) => path.join(fs.readFileSync(path.join(build, "java/home.txt"), "utf8"), "bin", name);
export const run = (...words) => execFileSync(words[0], words.slice(1), { cwd: scratch, stdio: ["ignore", "pipe", "pipe"] });

export function write(name, content) {
  fs.writeFileSync(path.join(scratch, name), content);
  return name;
}

export const javaWords = (name, spec) => ["-Xverify:all", `-agentpath:${build}/libstartrail.so=spec=${spec},out=${name}`,
  "-cp", `${build}/java/viewer_programs:${build}/java/programs:${build}/java/programs17:.`];

export function trace(name, spec, ...program) {
  run(jdkTool("java"), ...javaWords(name, spec), ...program);
  return name;
}

const servers = [];
process.on("exit", () => {
  servers.forEach((server) => server.kill());
  fs.rmSync(scratch, { recursive: true });
});

/** Starts `startrail view`, and gives its URL. */
export async function serve(...words) {
  const server = spawn(startrail, ["view", ...words], { cwd: scratch, stdio: ["ignore", "pipe", "ignore"] });
  servers.push(server);
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  server.stdout.destroy();
  server.unref();
  assert.match(String(line), /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}\n$/);
  return String(line).trim();
}

const executablePath = process.env.STARTRAIL_TEST_BROWSER ?? ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(":").map((folder) => path.join(folder, name))).find((file) => fs.existsSync(file));
assert.ok(executablePath, "no Chromium is on the PATH; STARTRAIL_TEST_BROWSER may name one");
const { chromium } = createRequire(path.join(root, "tools/viewer/page/"))("playwright-core");
export const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
export const page = await browser.newPage({ viewport: { width: 1300, height: 1000 } });
page.setDefaultTimeout(30_000);

const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("dialog", (dialog) => faults.push(dialog.message()));
page.on("request", (request) => /^(http:\/\/127\.0\.0\.1:|file:|data:|blob:)/.test(request.url()) || faults.push(request.url()));

/** Waits until every answer has come and has been drawn. */
export async function settle() {
  await page.locator('body:has(main, .notice):not(:has([aria-busy="true"], [data-drawn="false"]))').waitFor();
  assert.deepEqual(faults.splice(0), []);
}

export async function open(url, layout) {
  await page.goto("about:blank");
  await page.goto(layout ? `${url}#${encodeURIComponent(JSON.stringify(layout))}` : url);
  await settle();
}

export const panel = (view, index = 0) => page.locator(`[data-view="${view}"]`).nth(index);
export const layoutInUrl = () => JSON.parse(decodeURIComponent(new URL(page.url()).hash.slice(1)));

export async function choose(scope, label, option) {
  await scope.getByLabel(label, { exact: true }).selectOption(option);
  await settle();
}

export async function press(scope, name) {
  await scope.getByRole("button", { name, exact: true }).click();
  await settle();
}

export async function refine(pattern) {
  await page.getByLabel("Regular expression").fill(pattern);
  await page.getByLabel("Regular expression").press("Enter");
  await settle();
}

/** The name and the values of each bar. */
export const bars = (scope) => scope.locator(".row").evaluateAll((rows) =>
  rows.map((row) => [row.querySelector(".name"), ...row.querySelectorAll(".value")].map((cell) => cell.textContent)));

export const tableRows = (scope) => scope.locator("tbody tr").evaluateAll((rows) =>
  rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** Moves a pointer over the whole canvas, and gives each tooltip with a place at which it shows. */
export async function tips(scope, [stepX, stepY] = [6, 6]) {
  return new Map(await scope.locator("canvas").first().evaluate((canvas, [across, down]) => {
    const { PointerEvent, document } = canvas.ownerDocument.defaultView;
    const box = canvas.getBoundingClientRect();
    const found = new Map();
    for (let y = 2; y < box.height; y += down) {
      for (let x = 2; x < box.width; x += across) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: box.x + x, clientY: box.y + y }));
        const tip = document.getElementById("tip");
        if (tip && !tip.hidden) found.set([...tip.children].map((line) => line.textContent).join(" | "), { x, y });
      }
    }
    return [...found];
  }, [stepX, stepY]));
}

/** The place of a tooltip that matches. */
export function tipAt(found, pattern) {
  const match = [...found].find(([text]) => pattern.test(text));
  assert.ok(match, `no ${pattern} among:\n${[...found.keys()].slice(0, 30).join("\n")}`);
  return match[1];
}

export async function click(scope, position) {
  await scope.locator("canvas").first().click({ position });
  await settle();
}

/** The ends are shares of the canvas. */
export async function drag(scope, [x0, y0], [x1, y1]) {
  const box = await scope.locator("canvas").first().boundingBox();
  await page.mouse.move(box.x + x0 * box.width, box.y + y0 * box.height);
  await page.mouse.down();
  await page.mouse.move(box.x + x1 * box.width, box.y + y1 * box.height);
  await page.mouse.up();
  await settle();
}

export async function download(button) {
  const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return fs.readFileSync(await file.path());
}
