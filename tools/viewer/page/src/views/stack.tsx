import type { Stacks } from "../answers";
import { chosen, frameColour } from "../colours";
import { drawFrameName } from "../labels";
import { Legend, Plot, type Handlers, type Pen } from "../plot";
import { axisHeight, TimeAxis } from "../time_axis";
import { defineView, time } from "../view";

export default defineView<Stacks>({
  id: "stack",
  title: "Stack",
  about: "The call stack over time",
  query: "stacks",
  subjects: ["MethodEntry"],
  settings: [time("calls")],
  wide: true,
  draw(props) {
    const { stacks, continued, edges, rows, lanes, threads, selected } = props.data;
    const deepest = Math.max(1, ...stacks.map((stack) => stack.length));
    const frameHeight = Math.max(2, Math.min(17, Math.floor(620 / deepest)));
    /** The first and the last column of one call. */
    const extentOf = (column: number, depth: number): [number, number] => {
      let [first, last] = [column, column];
      while (continued[first] > depth) first--;
      while (continued[last + 1] > depth) last++;
      return [first, last];
    };

    const paint = (pen: Pen): Handlers => {
      const axis = new TimeAxis(props, { x: 66, y: 0, width: pen.width - 66, height: deepest * frameHeight });
      const right = (column: number) => axis.column(edges, column).reduce((x, width) => x + width);
      for (let depth = 0; depth < deepest; depth++) {
        // The calls of one method that follow one another are shaded in turn, and share a name if they are narrow.
        let row = { start: 0, calls: 0, named: false };
        for (let column = 0, last = 0; column < stacks.length; column = ++last) {
          const method = stacks[column][depth];
          if (method === undefined) continue;
          last = extentOf(column, depth)[1];
          const [left] = axis.column(edges, column);
          if (method !== stacks[column - 1]?.[depth]) row = { start: left, calls: 0, named: false };
          const [name, width] = [rows[method], right(last) - left];
          const colour = !selected ? frameColour(name) : selected[method] ? chosen : "#b9c0cc";
          pen.box(left, depth * frameHeight, width > 5 ? width - 1 : width, frameHeight - (frameHeight > 4 ? 1 : 0), colour, row.calls++ % 2 ? 0.7 : 1);
          if (frameHeight <= 11) continue;
          if (width > 28) {
            drawFrameName(pen, name, left + 3, (depth + 0.5) * frameHeight, width - 6);
            row.named = true;
          } else if (!row.named && method !== stacks[last + 1]?.[depth] && right(last) - row.start > 28) {
            drawFrameName(pen, name, row.start + 3, (depth + 0.5) * frameHeight, right(last) - row.start - 6);
          }
        }
      }
      const every = 5 * Math.ceil(5 / frameHeight);
      for (let depth = every; depth <= deepest; depth += every) pen.text(`depth ${depth}`, 60, (depth - 0.5) * frameHeight, pen.faint, "right");
      axis.draw(pen);
      return {
        ...axis.handlers(),
        at: (x, y) => {
          const column = axis.columnAt(edges, x);
          const depth = Math.floor(y / frameHeight);
          const name = rows[stacks[column]?.[depth]];
          if (name === undefined) return undefined;
          return {
            tip: [name, `depth ${depth + 1} on ${threads[lanes[column]]}`, axis.describe(edges, ...extentOf(column, depth))],
            click: (event) => props.pick(name, event),
          };
        },
      };
    };
    return (
      <>
        <Plot label="Stacks over time" height={deepest * frameHeight + axisHeight} paint={paint} />
        <Legend note="One stack of the running thread in each column, to a depth of 256. Stripes are separate calls; zoom in to see every call" />
      </>
    );
  },
});
