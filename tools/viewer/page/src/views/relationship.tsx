import type { Pairs } from "../answers";
import { chosen, nth } from "../colours";
import { brief, exact, shortName, unitOf } from "../format";
import { drawLabels, nearest } from "../labels";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { amount, defineView, number, reference } from "../view";

const height = 480;
const labelledPairs = 12;

export default defineView<Pairs>({
  id: "relationship",
  title: "Relationship",
  about: "Entities in a circle, joined by their events",
  query: "pairs",
  prefer: ["MethodEntry"],
  settings: [reference("by", "From", "caller class"), reference("with", "To", "class"), amount(), number("pairs", "Lines", 30, 1, 500)],
  draw({ data, settings, pick }) {
    const names = [...new Set([...data.rows, ...data.others])].sort();
    const unit = unitOf(settings.subject, settings.measure);
    const paint = (pen: Pen): Handlers => {
      const [centreX, centreY] = [pen.width / 2, height / 2];
      const ring = Math.max(40, Math.min(pen.width, height) / 2 - 100);
      const points = new Map(names.map((name, index) => {
        const angle = (2 * Math.PI * index) / names.length;
        return [name, { name, angle, radius: 4, x: centreX + ring * Math.cos(angle), y: centreY + ring * Math.sin(angle), colour: nth(index) }];
      }));
      const counts = data.pairs.map(([row, other, value]) => {
        const [from, to] = [points.get(data.rows[row])!, points.get(data.others[other])!];
        const width = 1 + 6 * Math.sqrt(Math.min(1, Math.abs(value / data.pairs[0][2])));
        // A line from an entity to itself is a loop inside the ring.
        const inward = from === to ? 10 / ring : 0.6;
        const [bendX, bendY] = [(from.x + to.x) / 2, (from.y + to.y) / 2].map((middle, axis) => middle + ([centreX, centreY][axis] - middle) * inward);
        pen.stroke(!data.selected ? from.colour : data.selected[row] ? chosen : pen.faint, from === to ? width / 2 : width, 0.55, (path) => {
          if (from === to) return path.arc(bendX, bendY, 9, 0, 2 * Math.PI);
          path.moveTo(from.x, from.y);
          path.quadraticCurveTo(bendX, bendY, to.x, to.y);
        });
        return { text: from === to ? "" : brief(value), x: (from.x + to.x) / 4 + bendX / 2, y: (from.y + to.y) / 4 + bendY / 2, radius: -12 };
      });
      drawLabels(pen, counts.filter(({ text }) => text).slice(0, labelledPairs));
      for (const point of points.values()) {
        pen.dot(point.x, point.y, point.radius, point.colour);
        if (names.length > ring / 2) continue;
        const flipped = Math.cos(point.angle) < 0;
        pen.context.save();
        pen.context.translate(point.x, point.y);
        pen.context.rotate(point.angle + (flipped ? Math.PI : 0));
        const room = Math.min(pen.width / 2 / Math.abs(Math.cos(point.angle)), height / 2 / Math.abs(Math.sin(point.angle))) - ring - 12;
        pen.text(shortName(point.name), flipped ? -8 : 8, 0, pen.ink, flipped ? "right" : "left", room);
        pen.context.restore();
      }
      return {
        at: (x, y) => {
          const name = nearest([...points.values()], x, y)?.name;
          if (name === undefined) return undefined;
          const lines = data.pairs.flatMap(([row, other, value]) => {
            if (data.rows[row] === name) return `${exact(value)} ${unit} to ${data.others[other]}`;
            return data.others[other] === name ? `${exact(value)} ${unit} from ${data.rows[row]}` : [];
          });
          return { tip: [name, ...lines.slice(0, 12)], click: (event) => pick(name, event, data.rows.includes(name) ? "by" : "with") };
        },
      };
    };
    return (
      <>
        <Plot label={`${settings.by} to ${settings.with}`} height={height} paint={paint} />
        <Legend note={`The top ${exact(data.pairs.length)} of ${exact(data.groups ?? 0)} pairs; a line has the colour of its start`} />
      </>
    );
  },
});
