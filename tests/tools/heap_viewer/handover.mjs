// How `startrail view` starts a browser, and what `startrail render` may replace.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { open, page, scratch, startrail, write } from "../viewer/browser/harness.mjs";
import { position, toy, until } from "./heap_harness.mjs";

const [home, bin] = ["my home", "bin"].map((name) => path.join(scratch, name));
[home, bin].forEach((folder) => fs.mkdirSync(folder));
fs.writeFileSync(`${bin}/xdg-open`, `#!/bin/sh\nprintf '%s\\n' "$@" > words.new && mv words.new words\n`, { mode: 0o755 });
const onTerminal = "import os, sys; ours, theirs = os.openpty(); os.set_inheritable(ours, True); os.dup2(theirs, 1); os.execv(sys.argv[1], sys.argv[1:])";

/** Starts the viewer as on a desktop, and gives `check` the one word that the browser got. */
async function withViewer(folders, check) {
  fs.rmSync(`${scratch}/words`, { force: true });
  const env = { ...process.env, DISPLAY: ":none", PATH: `${bin}:${process.env.PATH}`, ...folders };
  const viewer = spawn("python3", ["-c", onTerminal, startrail, "view", toy], { cwd: scratch, env, stdio: "ignore" });
  const ended = once(viewer, "exit");
  try {
    await until(() => fs.existsSync(`${scratch}/words`), true);
    const [word, ...rest] = fs.readFileSync(`${scratch}/words`, "utf8").trimEnd().split("\n");
    assert.deepEqual([rest, fs.statSync(word).mode & 0o777], [[], 0o600]);
    await check(word);
  } finally {
    viewer.kill("SIGINT");
    await ended;
  }
}

test("the browser gets the token through a private file that a snap can read, which then goes", () => withViewer({ HOME: home }, async (file) => {
  assert.match(path.relative(home, file), /^startrail-\w{6}\.html$/);
  await open(pathToFileURL(file).href);
  assert.match(page.url(), /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}/);
  assert.deepEqual([await position(), fs.readdirSync(home)], [[0, 0, 19], []]);
  await page.goto("about:blank");
}));

test("without a home folder the file is a temporary one, and Ctrl-C removes it if no browser came", async () => {
  await withViewer({ HOME: `${home}/none`, TMPDIR: home }, (file) => assert.equal(path.dirname(file), home));
  assert.deepEqual(fs.readdirSync(home), []);
});

test("render replaces no trace and no layout, and its page is for the owner only", () => {
  const render = (...words) => spawnSync(startrail, ["render", toy, ...words], { cwd: scratch, encoding: "utf8" });
  const other = write("other.trail", fs.readFileSync(`${scratch}/${toy}`));
  const layout = write("layout.json", '{"panels": []}');
  for (const target of [toy, other, layout]) {
    const before = fs.readFileSync(`${scratch}/${target}`);
    assert.match(render("--layout", layout, "-o", target).stderr, /would replace the (trace|input)/);
    assert.deepEqual(fs.readFileSync(`${scratch}/${target}`), before);
  }
  assert.deepEqual([render("-o", "toy.html").status, fs.statSync(`${scratch}/toy.html`).mode & 0o777], [0, 0o600]);
});
