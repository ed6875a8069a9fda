import type { Series } from "../answers";
import { colourOf, hit } from "../colours";
import { Hotspot, rowSlots } from "../hotspot";
import { amount, choice, defineView, reference, time } from "../view";

export default defineView<Series>({
  id: "hotspot",
  title: "Hotspot",
  about: "When each entity is active",
  query: "series",
  prefer: ["MethodEntry"],
  settings: [reference("by", "By"), amount(), time(), ...rowSlots, choice("colour", "Colour", "plain", "by entity")],
  overlays: true,
  wide: true,
  draw: (props) => <Hotspot props={props} painter={{ colour: (_, name) => (props.settings.colour === "plain" ? hit : colourOf(name)) }} />,
});
