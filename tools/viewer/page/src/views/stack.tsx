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
    const { stacks, edges, rows, lanes, threads, selected } = props.data;
    const deepest = Math.max(1, ...stacks.map((stack) => stack.length));
    const frameHeight = Math.max(2, Math.min(17, Math.floor(620 / deepest)));

    const paint = (pen: Pen): Handlers => {
      const axis = new TimeAxis(props, { x: 66, y: 0, width: pen.width - 66, height: deepest * frameHeight });
      // For each column, how many of its frames go on from the column before.
      const shared = stacks.map((stack, column) => {
        if (lanes[column] !== lanes[column - 1]) return 0;
        const differs = stack.findIndex((row, depth) => row !== stacks[column - 1][depth]);
        return differs < 0 ? stack.length : differs;
      });
      stacks.forEach((stack, column) => {
        const [left] = axis.column(edges, column);
        for (let depth = shared[column]; depth < stack.length; depth++) {
          let last = column;
          while (shared[last + 1] > depth) last++;
          const width = axis.column(edges, last).reduce((x, span) => x + span) - left;
          const name = rows[stack[depth]];
          const colour = !selected ? frameColour(name) : selected[stack[depth]] ? chosen : "#b9c0cc";
          pen.box(left, depth * frameHeight, width > 5 ? width - 1 : width, frameHeight - (frameHeight > 4 ? 1 : 0), colour);
          if (frameHeight > 11 && width > 28) drawFrameName(pen, name, left + 3, (depth + 0.5) * frameHeight, width - 6);
        }
      });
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
            tip: [name, `depth ${depth + 1} on ${threads[lanes[column]]}`, axis.describe(edges, column)],
            click: (event) => props.pick(name, event),
          };
        },
      };
    };
    return (
      <>
        <Plot label="Stacks over time" height={deepest * frameHeight + axisHeight} paint={paint} />
        <Legend note="One stack of the running thread in each column, to a depth of 256; zoom in to see every call" />
      </>
    );
  },
});
