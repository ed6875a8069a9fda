import type { Flame } from "../answers";
import { FlameGraph } from "../flame_graph";
import { percent } from "../format";
import { choice, defineView, time } from "../view";

export default defineView<Flame>({
  id: "flame",
  title: "Flame graph",
  about: "Calling contexts by their cost",
  query: "flame",
  subjects: ["MethodEntry"],
  settings: [{ ...time(), label: "Width", only: ["bytecodes", "calls", "bytes"] }, choice("sort", "Sort", "total", "name")],
  wide: true,
  draw({ data, settings, pick }) {
    const withLibrary = data.applicationOnly && settings.axis !== "calls";
    const overflow = data.overflow ? `. The tree was full, so ${percent(data.overflow, data.nodes[0][2])} is under (other), without callers` : "";
    return (
      <FlameGraph data={data} unit={String(settings.axis)} sort={String(settings.sort)} withLibrary={withLibrary} pick={pick}
        note={`Recursion is folded${withLibrary ? ", and the library counts with its caller" : ""}${overflow}`} />
    );
  },
});
