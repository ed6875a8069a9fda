import type { Series } from "../answers";
import { nth } from "../colours";
import { Hotspot, rowSlots } from "../hotspot";
import { defineView, fixed, reference, time } from "../view";

const states: [string, string][] = [[nth(0), "called"], [nth(1), "on the stack and active"], ["#9aa3b066", "on the stack, inactive"]];
/** The paint has one bit for each state, and the first that holds is shown. */
const stateOf = (paint: number) => states[paint & 1 ? 0 : paint & 2 ? 1 : 2];

export default defineView<Series>({
  id: "stack-hotspot",
  title: "Stack hotspot",
  about: "What is called, runs or waits",
  query: "series",
  subjects: ["MethodEntry"],
  settings: [{ ...reference("by", "By"), only: ["method", "class", "package"] }, time(), ...rowSlots, fixed("paint", "stack")],
  wide: true,
  draw: (props) => (
    <Hotspot props={props} painter={{ colour: (paint) => stateOf(paint)[0], explain: (paint) => stateOf(paint)[1], solid: true, legend: states }} />
  ),
});
