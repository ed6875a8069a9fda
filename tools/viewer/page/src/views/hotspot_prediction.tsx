import type { Series } from "../answers";
import { heat, hit, miss } from "../colours";
import { exact, percent } from "../format";
import { Hotspot, rowSlots } from "../hotspot";
import { choice, defineView, fixed, reference, time } from "../view";

/** In a long column nearly every polymorphic site misses once, so the colour goes by how often. */
const colourFor = (missed: number) => (missed === 0 ? hit : missed >= 0.5 ? miss : heat(0.35 + 0.65 * Math.sqrt(2 * missed)));

export default defineView<Series>({
  id: "prediction-hotspot",
  title: "Prediction hotspot",
  about: "Where a site changes its target",
  query: "series",
  subjects: ["VirtualCall", "MethodEntry", "ObjectAlloc"],
  prefer: ["VirtualCall", "MethodEntry"],
  settings: [reference("by", "By", "site"), time(), ...rowSlots, choice("pick", "Show", "most run", "most missed"), fixed("paint", "prediction")],
  wide: true,
  draw: (props) => (
    <Hotspot props={props} painter={{
      colour: (misses, _name, _data, count) => colourFor(misses / count),
      explain: (misses, count) => `${exact(misses)} missed (${percent(misses, count)})`,
      legend: [[hit, "always the site's last target"], [colourFor(0.001), "rarely another"], [miss, "another half of the time, or more"]],
    }} />
  ),
});
