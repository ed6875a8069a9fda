import type { Dotplot } from "../answers";
import { colourOf, hit } from "../colours";
import { exact, on, unitOf } from "../format";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { choice, defineView, number, reference } from "../view";

const height = 420;

export default defineView<Dotplot>({
  id: "dotplot",
  title: "Dotplot",
  about: "Where the sequence repeats",
  query: "dotplot",
  prefer: ["MethodEntry"],
  settings: [
    reference("by", "By"),
    choice("matching", "Matching", "unordered", "ordered", "exact"),
    number("interval", "Interval (0 fits)", 0, 0, 1000000),
    number("threshold", "Match %", 60, 1, 100),
  ],
  draw({ data, settings, select }) {
    const { match, edges, sequence, rows, interval } = data;
    const count = match.length;
    const matchOf = (a: number, b: number) => match[Math.max(a, b)][Math.min(a, b)];
    const paint = (pen: Pen): Handlers => {
      const side = Math.min(pen.width, height);
      const left = Math.floor((pen.width - side) / 2);
      // Intervals that the server chose differ in length.
      const place = (index: number) => (interval ? index : on(edges[index], "steps") - on(edges[0], "steps"));
      const pixels = Array.from({ length: count + 1 }, (_, index) => Math.round((place(index) * side) / (place(count) || 1)));
      const at = (index: number) => pixels[index];
      pen.box(left, 0, side, side, pen.rule, 0.35);
      for (let y = 0; y < count; y++) {
        const colour = sequence.length ? colourOf(rows[sequence[y]]) : hit;
        for (let x = 0; x < count; x++) {
          if (matchOf(x, y) < Number(settings.threshold)) continue;
          pen.box(left + at(x), at(y), at(x + 1) - at(x), at(y + 1) - at(y), colour, (matchOf(x, y) / 100) ** 2 * 0.8 + 0.2);
        }
      }
      const indexAt = (pixel: number) => pixels.filter((start) => start <= pixel).length - 1;
      const describe = (index: number) => (sequence.length ? `event ${index + 1}: ${rows[sequence[index]]}` : `interval ${index + 1}`);
      return {
        area: { x: left, y: 0, width: side, height: side },
        brush: (box) => select({
          axis: "steps",
          from: on(edges[indexAt(box.x - left)], "steps"),
          to: on(edges[Math.min(count, indexAt(box.x - left + box.width) + 1)], "steps"),
        }),
        at: (pointerX, pointerY) => {
          const [x, y] = [indexAt(pointerX - left), indexAt(pointerY)];
          return x < 0 || x >= count || y >= count ? undefined : { tip: [`${matchOf(x, y)}% match`, describe(x), describe(y)] };
        },
      };
    };
    const extent = `${data.covered < data.total ? `The first ${exact(data.covered)} of` : "All"} ${exact(data.total)} ${unitOf(settings.subject)}`;
    return (
      <>
        <Plot label="Dotplot" height={height} paint={paint} />
        <Legend note={`${extent}, in ${count} intervals${interval ? ` of ${exact(interval)}` : ""}; time runs right and down`} />
      </>
    );
  },
});
