// Two traces of java/Acts.java. Its own classes are all that is traced, so each count follows from
// its source: `acts` has 300,000 calls of next, 200,000 of area and 100,000 of make.
import path from "node:path";
import { here, jdkTool, run, serve, trace, write } from "./harness.mjs";

const spec = write("acts.sj", "use metrics;\nscope { include class Acts*; }\n");
export const acts = trace("acts.trail", spec, "Acts", "10");
export const shortActs = trace("short.trail", spec, "Acts", "1");
run(jdkTool("jar"), "cf", "sources.jar", "-C", path.join(here, "java"), "Acts.java");
export const url = await serve(acts, "--source-path", "sources.jar");
export const calls = (from, to) => ({ axis: "calls", from, to });
export const callBars = { view: "bars", settings: { subject: "MethodEntry", rows: 3 } };
