// The panels that the page opens on. The server leaves out those that no source can fill.
import type { Panel } from "./layout";

export const overview: Record<"trace" | "profile", Panel[]> = {
  trace: [
    { view: "metrics", wide: true },
    { view: "timeline", follow: "colour", wide: true },
    { view: "flame", wide: true },
    { view: "bars", title: "Busiest", settings: { rows: 15 } },
    { view: "bars", title: "Allocation sites", settings: { subject: "ObjectAlloc", by: "site", measure: "size", rows: 15 } },
  ],
  profile: [{ view: "graph" }, { view: "scatter" }],
};
