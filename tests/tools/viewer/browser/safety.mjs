// The server's guards, and names that must stay text.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { url } from "./acts.mjs";
import { build, open, page, panel, run, scratch, serve, startrail, tableRows, trace, write } from "./harness.mjs";

async function statusOf(target, headers = {}, body = undefined) {
  const request = http.request(new URL(target, url), { method: body === undefined ? "GET" : "POST", headers, agent: false }).end(body);
  const [response] = await once(request, "response");
  response.resume();
  return response.statusCode;
}

test("the server wants its token, its own host and its own origin, and serves no file", async () => {
  const { search: token, port, origin } = new URL(url);
  assert.equal(await statusOf(`/${token}`), 200);
  assert.equal(await statusOf(`/api/status${token}`, { Host: `localhost:${port}`, Origin: `http://localhost:${port}` }, "{}"), 200);
  assert.equal(await statusOf("/"), 403);
  assert.equal(await statusOf(`/api/status?token=${"0".repeat(32)}`, { Origin: origin }, "{}"), 403);
  assert.equal(await statusOf(`/${token}`, { Host: `127.0.0.1.example.invalid:${port}` }), 403);
  assert.equal(await statusOf(`/api/status${token}`, { Origin: "http://example.invalid" }, "{}"), 403);
  assert.equal(await statusOf(`/acts.trail${token}`), 404);
  for (const body of ["", "[".repeat(100_000), '{"panel":{"view":7}}', '{"panel":{"view":"bars","settings":[]}}']) {
    assert.equal(await statusOf(`/api/panel${token}`, {}, body), 400);
  }
  assert.equal(await statusOf(`/api/code${token}`, {}, '{"source":9,"name":"x"}'), 400);
  assert.throws(() => run(startrail, "view", "short.trail", "--port", port), /cannot listen on port/);
});

test("awkward names go through every view as text", async () => {
  const awkward = await serve(trace("awkward.trail", "metrics", "AwkwardNames"));
  const views = ["bars", "correlation", "dotplot", "events", "flame", "graph", "hotspot", "prediction-hotspot", "relationship", "scatter",
    "stack", "stack-hotspot", "thread-hotspot", "timeline"].map((view) => ({ view, settings: view.startsWith("pre") ? { subject: "MethodEntry" } : {} }));
  await open(awkward, {
    panels: [{ view: "table", settings: { by: "method" } }, ...views.filter(({ view }) => view !== "correlation"), { view: "correlation", settings: { subject: "MethodEntry" } }],
    selection: { entities: { entity: "Package", names: ["(no package)"] } },
  });
  assert.deepEqual(await page.locator(".empty").allTextContents(), []);
  const names = (await tableRows(panel("table"))).map(([name]) => name);
  for (const name of ["Größe", "跟踪", "𝕏🚀", "lone\\ud800", "nul\\u0000inside", 'a b,"c"\\\\d\\te\\nf', "%s%n*?#=:(x)", "אב"]) {
    assert.ok(names.includes(`C${name}.${name}()V`), name);
  }
  assert.ok(names.some((name) => /^Cm{399}…[0-9a-f]{8}$/.test(name)));
});

test("markup in names and titles stays text in a report", async () => {
  const title = "</script><script>alert(1)</script><!--";
  const layout = write("markup.json", JSON.stringify({ panels: [{ view: "bars", title }] }));
  run(startrail, "render", write("<i>.trail", run(`${build}/tests/tools/viewer/browser/write_shop_trace`)), "--layout", layout, "-o", "markup.html");
  await open(`file://${scratch}/markup.html`);
  assert.equal(await panel("bars").locator("h2").textContent(), title);
  assert.equal(await page.locator(".sources").textContent(), "<i>.trail");
  assert.equal(await page.locator(".name b").count(), 0);
});
