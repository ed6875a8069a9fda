// The horizontal axis of the views over time, with its phases, selection and zoom.
import { scaleLinear, type ScaleLinear } from "d3-scale";
import type { Axis, Data, Mark } from "./answers";
import { chosen, themed } from "./colours";
import { on, stretch, tick } from "./format";
import type { Selection } from "./layout";
import type { Box, Handlers, Pen } from "./plot";
import type { ViewProps } from "./view";

export const axisHeight = 22;

export class TimeAxis {
  readonly axis: Axis;
  readonly x: ScaleLinear<number, number>;

  constructor(private readonly props: ViewProps<Data>, readonly area: Box) {
    this.axis = props.settings.axis as Axis;
    const ends = props.layers.flatMap((layer) => layer.data.range.map((mark) => on(mark, this.axis)));
    const from = Math.min(...ends);
    this.x = scaleLinear([from, Math.max(...ends, from + 1)], [area.x, area.x + area.width]);
  }

  at(mark: Mark): number {
    return this.x(on(mark, this.axis));
  }

  /** The left edge and the width of a column, in whole pixels so that neighbours leave no seam. */
  column(edges: Mark[], index: number): [number, number] {
    const left = Math.min(Math.round(this.at(edges[index])), this.area.x + this.area.width - 1);
    return [left, Math.max(1, Math.round(this.at(edges[index + 1])) - left)];
  }

  columnAt(edges: Mark[], x: number): number {
    for (let index = edges.length - 2; index >= 0; index--) {
      const [left, width] = this.column(edges, index);
      if (x >= left && x < left + width) return index;
    }
    return -1;
  }

  describe(edges: Mark[], first: number, last = first): string {
    return stretch(on(edges[first], this.axis), on(edges[last + 1], this.axis), this.axis);
  }

  timeOf(box: Box): Selection["time"] {
    if (box.width >= this.area.width) return undefined;
    const to = Math.min(Math.ceil(this.x.invert(box.x + box.width)), this.x.domain()[1]);
    return { axis: this.axis, from: Math.floor(this.x.invert(box.x)), to };
  }

  /** Comes after the marks of the view, as it draws over them. */
  draw(pen: Pen): void {
    const { x, y, width, height } = this.area;
    const ticks = this.x.ticks(Math.max(2, width / 130)).filter(Number.isInteger);
    pen.box(x, y + height, width, 1, pen.rule);
    for (const value of ticks) {
      const label = tick(value, ticks[1] - ticks[0], this.axis);
      pen.box(Math.round(this.x(value)), y + height, 1, 4, pen.faint);
      pen.text(label, Math.min(this.x(value), pen.width - pen.measure(label) / 2), y + height + 13, pen.faint, "center");
    }
    pen.text(this.axis, 0, y + height + 13, pen.faint, "left", x - 14);
    const selected = this.props.data.selectedRange?.map((mark) => Math.max(x, Math.min(x + width, this.at(mark))));
    if (selected && selected[1] - selected[0] < width - 1) {
      pen.box(x, y, selected[0] - x, height, themed("panel"), 0.65);
      pen.box(selected[1], y, x + width - selected[1], height, themed("panel"), 0.65);
      for (const edge of selected) pen.box(edge - 1, y, 2, height, chosen);
    }
    const { layers } = this.props;
    layers.forEach(({ phases, colour }, layer) => {
      const ink = layers.length > 1 ? colour : pen.ink;
      const top = y + 14 * layer;
      let labelled = -Infinity;
      phases.forEach((mark, index) => {
        const at = Math.round(this.at(mark));
        if (!(at >= x && at <= x + width)) return;
        pen.box(at, y, 1, height, ink, 0.7);
        if (at - labelled < 20) return;
        labelled = at;
        pen.box(at, top, 18, 13, ink, 0.85);
        pen.text(String(index + 1), at + 9, top + 7, themed("panel"), "center");
      });
    });
  }

  handlers(): Handlers {
    return {
      area: this.area,
      brush: (box) => this.props.select(this.timeOf(box)),
      zoom: (x, factor) => {
        const centre = this.x.invert(x);
        const [from, to] = this.x.domain().map((end) => centre + (end - centre) * factor);
        this.props.select({ axis: this.axis, from: Math.floor(from), to: Math.ceil(to) });
      },
    };
  }
}
