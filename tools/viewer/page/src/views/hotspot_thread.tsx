import type { Series } from "../answers";
import { nth, palette } from "../colours";
import { Hotspot, rowSlots } from "../hotspot";
import { amount, defineView, fixed, reference, time } from "../view";

export default defineView<Series>({
  id: "thread-hotspot",
  title: "Thread hotspot",
  about: "Which thread runs each entity",
  query: "series",
  prefer: ["MethodEntry"],
  settings: [reference("by", "By"), amount(), time(), ...rowSlots, fixed("paint", "thread")],
  wide: true,
  draw: (props) => (
    <Hotspot props={props} painter={{
      colour: nth,
      explain: (thread, _, data) => `most of them on ${data.threads[thread]}`,
      legend: props.data.threads.slice(0, palette.length).map((name, thread) => [nth(thread), name]),
    }} />
  ),
});
