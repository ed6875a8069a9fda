import type { Events } from "../answers";
import { chosen, colourOf, hit, miss, nth } from "../colours";
import { duration, exact, on, unitOf } from "../format";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { choice, defineView, number, reference } from "../view";

const height = 360;

export default defineView<Events>({
  id: "events",
  title: "Events",
  about: "Each event as a block, in order",
  query: "events",
  prefer: ["MethodEntry"],
  settings: [reference("by", "By"), choice("colour", "Colour", "by entity", "by thread", "prediction", "plain"), number("events", "Events", 2000, 1, 20000)],
  draw({ data, settings, pick, select }) {
    const { events, edges, rows, threads } = data;
    const colourAt = ([row, thread, missed]: Events["events"][number]): string => {
      if (data.selected) return data.selected[row] ? chosen : "#9aa3b066";
      if (settings.colour === "by entity") return colourOf(rows[row]);
      return settings.colour === "by thread" ? nth(thread) : settings.colour === "prediction" && missed ? miss : hit;
    };
    const paint = (pen: Pen): Handlers => {
      let size = 24;
      while (size > 1 && Math.floor(pen.width / size) * Math.floor(height / size) < events.length) size--;
      const across = Math.floor(pen.width / size);
      const side = size > 3 ? size - 1 : size;
      events.forEach((event, i) => pen.box((i % across) * size, Math.floor(i / across) * size, side, side, colourAt(event)));
      const indexAt = (x: number, y: number) => Math.floor(y / size) * across + Math.min(across - 1, Math.floor(x / size));
      const stepAt = (x: number, y: number) => on(edges[Math.min(events.length - 1, indexAt(x, y))], "steps");
      return {
        area: { x: 0, y: 0, width: across * size, height },
        brush: (box) => select({ axis: "steps", from: stepAt(box.x, box.y), to: stepAt(box.x + box.width, box.y + box.height) + 1 }),
        at: (x, y) => {
          const index = indexAt(x, y);
          if (index >= events.length) return undefined;
          const [row, thread, missed, offset] = events[index];
          const tip = [rows[row], `event ${exact(index + 1)} on ${threads[thread]}, at about ${duration(on(edges[index], "clock"))}`];
          if (offset >= 0) tip.push(`offset ${offset}`);
          if (missed) tip.push("not its site's last target");
          return { tip, click: (event) => pick(rows[row], event) };
        },
      };
    };
    return (
      <>
        <Plot label={`${events.length} events`} height={height} paint={paint} />
        <Legend items={settings.colour === "prediction" ? [[hit, "the site's last target"], [miss, "another"]] : []}
          note={`The first ${exact(events.length)} of ${exact(data.total)} ${unitOf(settings.subject)}, row by row`} />
      </>
    );
  },
});
