// Draws calling contexts by their cost, and zooms to the one that is clicked.
import { useMemo, useState } from "preact/hooks";
import type { Flame } from "./answers";
import { chosen, frameColour } from "./colours";
import { exact, percent } from "./format";
import { drawFrameName } from "./labels";
import { Legend, Plot, type Handlers, type Pen } from "./plot";

const frameHeight = 17;
/** That fit the height of .scroll. */
const shownLevels = 26;
/** Of the width; a narrower frame is not drawn. */
const finest = 1 / 2000;

export type Contexts = Pick<Flame, "nodes" | "rows" | "selected">;

interface Props {
  data: Contexts;
  unit: string;
  sort?: string;
  /** A frame's own cost has that of the library which it calls. */
  withLibrary?: boolean;
  note: string;
  pick?(name: string, event: MouseEvent): void;
}

export function FlameGraph({ data, unit, sort, withLibrary, note, pick }: Props) {
  const { nodes, rows } = data;
  const [focus, setFocus] = useState({ data, node: 0 });
  const root = focus.data === data ? focus.node : 0;
  const nameOf = (node: number) => (node === 0 ? "all" : rows[nodes[node][1]]);
  const levels = useMemo(() => {
    const children = nodes.map((): number[] => []);
    nodes.forEach(([parent], node) => children[parent]?.push(node));
    const placed: { node: number; x: number; width: number }[][] = [];
    for (let node = root; node >= 0; node = nodes[node][0]) placed.unshift([{ node, x: 0, width: 1 }]);
    for (let level = placed[placed.length - 1]; ; placed.push(level)) {
      level = level.flatMap(({ node: parent, x }) => children[parent]
        .sort((a, b) => (sort === "name" ? nameOf(a).localeCompare(nameOf(b)) : nodes[b][2] - nodes[a][2]))
        .map((node) => {
          const width = nodes[node][2] / nodes[root][2];
          return { node, x: (x += width) - width, width };
        })
        .filter(({ width }) => width >= finest));
      if (level.length === 0) return placed;
    }
  }, [data, root, sort]);

  const paint = (pen: Pen): Handlers => {
    levels.forEach((level, depth) => level.forEach(({ node, x, width }) => {
      const [left, pixels] = [x * pen.width, width * pen.width];
      const colour = data.selected?.[nodes[node][1]] ? chosen : data.selected || node === 0 ? "#b9c0cc" : frameColour(nameOf(node));
      pen.box(left, depth * frameHeight, pixels > 2 ? pixels - 1 : pixels, frameHeight - 1, colour);
      if (pixels > 28) drawFrameName(pen, nameOf(node), left + 4, (depth + 0.5) * frameHeight, pixels - 7);
    }));
    return {
      at: (pointerX, y) => {
        const share = pointerX / pen.width;
        const node = levels[Math.floor(y / frameHeight)]?.find(({ x, width }) => share >= x && share < x + width)?.node;
        if (node === undefined) return undefined;
        const [, , total, own] = nodes[node];
        return {
          tip: [nameOf(node), `${exact(total)} ${unit} with its callees (${percent(total, nodes[0][2])})`, `${exact(own)} of its own${withLibrary ? ", and of the library that it calls" : ""}`],
          click: (event) => (pick && node !== 0 && (node === root || event.shiftKey) ? pick(nameOf(node), event) : setFocus({ data, node })),
        };
      },
    };
  };
  return (
    <>
      <div class="scroll"><Plot label="Flame graph" height={levels.length * frameHeight} paint={paint} /></div>
      <Legend note={`Click to zoom${pick ? ", and again to select" : ""}. ${levels.length > shownLevels ? `Scroll for all ${levels.length} levels. ` : ""}${note}`} />
    </>
  );
}
