import type { Series } from "../answers";
import { hit, miss } from "../colours";
import { exact, percent } from "../format";
import { Hotspot, rowSlots } from "../hotspot";
import { choice, defineView, fixed, reference, time } from "../view";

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
      colour: (misses) => (misses ? miss : hit),
      explain: (misses, count) => `${exact(misses)} missed (${percent(misses, count)})`,
      legend: [[hit, "always the site's last target"], [miss, "another target at least once"]],
    }} />
  ),
});
