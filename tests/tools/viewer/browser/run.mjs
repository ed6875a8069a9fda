// Runs all tests in one process, so that they share the browser.
import { test } from "node:test";
import { browser } from "./harness.mjs";
import "./views.mjs";
import "./working.mjs";
import "./filters.mjs";
import "./receivers.mjs";
import "./phases.mjs";
import "./comparing.mjs";
import "./calls.mjs";
import "./steps.mjs";
import "./lifetimes.mjs";
import "./controls.mjs";
import "./sources.mjs";
import "./safety.mjs";

test("the browser closes", () => browser.close());
