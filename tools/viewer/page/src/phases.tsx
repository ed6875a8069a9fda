// Runs a phase detector on a hotspot view. Phases are marks, so every time axis can show them.
import { useState } from "preact/hooks";
import type { Phases } from "./answers";
import { ask, messageOf, type Answer } from "./api";
import { Count, Menu } from "./controls";
import type { Panel } from "./layout";
import { sourceName, type Session } from "./session";

const detectors = { hotspot: "hotspot similarity", trigger: "entity trigger", set: "entity set" };

function describe({ lines, idle }: Phases): string {
  const phases = lines.length + 1 - idle;
  if (phases === 0) return "no events";
  const gaps = idle === 0 ? "" : `, and ${idle === 1 ? "one stretch" : `${idle} stretches`} without such events`;
  return (phases === 1 ? "one phase" : `${phases} phases`) + gaps;
}

export function PhaseControls({ session, panel }: { session: Session; panel: Panel }) {
  const [detector, setDetector] = useState("hotspot");
  const [numbers, setNumbers] = useState({ intervals: 100, threshold: 60, sample: 2, noise: 1 });
  const [outcome, setOutcome] = useState("");
  const count = (key: keyof typeof numbers, label: string, min: number, max: number) =>
    <Count label={label} value={numbers[key]} min={min} max={max} change={(value) => setNumbers({ ...numbers, [key]: value })} />;
  const detect = async () => {
    setOutcome("Detecting…");
    const settings = { ...panel.settings, ...numbers, detector };
    const { selection, space } = session.layout;
    const answers = await ask<Answer<Phases>[]>("phases", { panel: { ...panel, overlay: false, settings }, selection, space });
    const found = answers.flatMap(({ source, data }) => (data ? [[source, data.lines] as const] : []));
    setOutcome(answers.map(({ source, error, data }) => (answers.length > 1 ? `${sourceName(session, source)}: ` : "") + (error ?? describe(data!))).join("; "));
    session.update({ phases: { ...session.layout.phases, ...Object.fromEntries(found) } });
  };
  return (
    <div class="controls" data-closes>
      <Menu label="Detector" value={detector} choices={Object.keys(detectors)} titles={detectors} change={setDetector} />
      {count("intervals", "Intervals", 2, 1000)}
      {detector !== "trigger" && count("threshold", "Threshold %", 0, 100)}
      {detector === "hotspot" && count("sample", "Sample", 1, 100)}
      {detector !== "trigger" && count("noise", "Noise", 0, 100)}
      <button onClick={() => void detect().catch((error: unknown) => setOutcome(messageOf(error)))}>Detect</button>
      <output>{outcome}</output>
    </div>
  );
}
