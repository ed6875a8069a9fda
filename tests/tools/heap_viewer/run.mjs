// Runs the heap page's tests in one process, so that they share the browser.
import { test } from "node:test";
import { browser } from "../viewer/browser/harness.mjs";
import "./recorded.mjs";
import "./dumps.mjs";
import "./handover.mjs";
import "./scripts.mjs";
import "./slow_answers.mjs";
import "./live.mjs";

test("the browser closes", () => browser.close());
