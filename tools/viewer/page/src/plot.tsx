// A canvas that fills its panel, with hover, click, drag and wheel. Views only paint.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { themed } from "./colours";
import { hideTip, showTip } from "./tip";

export interface Box { x: number; y: number; width: number; height: number }

export interface Target {
  tip: string[];
  click?(event: MouseEvent): void;
}

export interface Handlers {
  at?(x: number, y: number): Target | undefined;
  /** A drag inside `area` ends with this. */
  brush?(box: Box): void;
  area?: Box;
  /** Ctrl and the wheel, or a pinch. A factor above 1 zooms out. */
  zoom?(x: number, factor: number): void;
}

export class Pen {
  readonly ink = themed("ink");
  readonly faint = themed("faint");
  readonly rule = themed("rule");

  constructor(readonly context: CanvasRenderingContext2D, readonly width: number, readonly height: number) {
    context.font = `11px ${themed("sans")}`;
    context.textBaseline = "middle";
  }

  box(x: number, y: number, width: number, height: number, colour: string, alpha = 1): void {
    this.context.globalAlpha = alpha;
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  dot(x: number, y: number, radius: number, colour: string, alpha = 1): void {
    this.context.globalAlpha = alpha;
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
    this.context.globalAlpha = 1;
  }

  stroke(colour: string, width: number, alpha: number, trace: (path: CanvasPath) => void): void {
    Object.assign(this.context, { globalAlpha: alpha, strokeStyle: colour, lineWidth: width });
    this.context.beginPath();
    trace(this.context);
    this.context.stroke();
    this.context.globalAlpha = 1;
  }

  measure(text: string): number {
    return this.context.measureText(text).width;
  }

  /** Cuts the text to the room that it has. */
  text(text: string, x: number, y: number, colour = this.faint, align: CanvasTextAlign = "left", room = Infinity): void {
    const width = this.measure(text);
    const fits = width <= room ? text.length : Math.floor((text.length * room) / width) - 2;
    if (fits < Math.min(2, text.length)) return;
    Object.assign(this.context, { fillStyle: colour, textAlign: align });
    this.context.fillText(fits === text.length ? text : text.slice(0, fits) + "…", x, y, room === Infinity ? undefined : room);
  }
}

export const inside = (box: Box, x: number, y: number): boolean =>
  x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

const leastDrag = 4;

interface Props {
  label: string;
  height: number;
  paint(pen: Pen): Handlers;
}

export function Plot({ label, height, paint }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const handlers = useRef<Handlers>({});
  const start = useRef<[number, number]>();
  const wheel = useRef({ factor: 1, timer: 0 });
  const band = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry.contentRect.width)));
    observer.observe(canvas.current!.parentElement!);
    return () => (observer.disconnect(), hideTip());
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    Object.assign(canvas.current!, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.current!.getContext("2d")!;
    context.scale(devicePixelRatio, devicePixelRatio);
    handlers.current = paint(new Pen(context, width, height));
  });

  const dragged = (event: MouseEvent): Box | undefined => {
    const area = handlers.current.area;
    if (!start.current || !area) return undefined;
    const [x0, y0] = start.current;
    const x = Math.max(area.x, Math.min(area.x + area.width, event.offsetX));
    const y = Math.max(area.y, Math.min(area.y + area.height, event.offsetY));
    if (Math.hypot(x - x0, y - y0) < leastDrag) return undefined;
    // A level drag takes the whole height, and an upright one the whole width.
    const level = Math.abs(y - y0) < 3 * leastDrag && Math.abs(x - x0) > Math.abs(y - y0);
    const upright = !level && Math.abs(x - x0) < 3 * leastDrag;
    return {
      ...(upright ? { x: area.x, width: area.width } : { x: Math.min(x, x0), width: Math.abs(x - x0) }),
      ...(level ? { y: area.y, height: area.height } : { y: Math.min(y, y0), height: Math.abs(y - y0) }),
    };
  };
  const showBand = (box?: Box) => {
    band.current!.style.cssText = box ? `display:block;left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px` : "";
  };
  const target = (event: MouseEvent) => handlers.current.at?.(event.offsetX, event.offsetY);

  return (
    <div class="plot" style={{ height }}>
      <canvas
        ref={canvas} role="img" aria-label={label} data-drawn={width > 0} style={{ width, height }}
        onPointerDown={(event) => {
          const area = handlers.current.area;
          if (event.button !== 0 || !area || !inside(area, event.offsetX, event.offsetY)) return;
          start.current = [event.offsetX, event.offsetY];
          canvas.current!.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          const box = dragged(event);
          const found = box ? undefined : target(event);
          showBand(box);
          canvas.current!.style.cursor = found?.click ? "pointer" : handlers.current.area ? "crosshair" : "";
          if (found) showTip(event, found.tip);
          else hideTip();
        }}
        onPointerUp={(event) => {
          const box = dragged(event);
          start.current = undefined;
          showBand();
          if (box) handlers.current.brush?.(box);
          else if (event.button === 0) target(event)?.click?.(event);
        }}
        onPointerLeave={hideTip}
        onWheel={(event) => {
          if (!event.ctrlKey || !handlers.current.zoom) return;
          event.preventDefault();
          const turn = wheel.current;
          const x = event.offsetX;
          turn.factor *= Math.exp(event.deltaY / 200);
          clearTimeout(turn.timer);
          turn.timer = setTimeout(() => {
            handlers.current.zoom?.(x, turn.factor);
            turn.factor = 1;
          }, 150);
        }}
      />
      <div class="band" ref={band} />
    </div>
  );
}

export function Legend({ items, note }: { items?: [colour: string, label: string][]; note?: string }) {
  return (
    <div class="legend">
      {items?.map(([colour, label]) => <span><i style={{ background: colour }} />{label}</span>)}
      {note && <span class="note">{note}</span>}
    </div>
  );
}
