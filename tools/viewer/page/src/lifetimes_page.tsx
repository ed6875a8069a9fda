// When each site's objects really die, with survival curves for the whole and for a chosen site.
import { chosen as chosenColour, hit } from "./colours";
import { Menu } from "./controls";
import { exact, percent, shortName } from "./format";
import { Legend, Plot, type Handlers, type Pen } from "./plot";
import { sourceName, type Session } from "./session";
import { Table, type Cell } from "./table";
import { useAnswer } from "./use_answer";

interface Curve {
  count: number;
  /** How many outlive 0 bytes, 1, 2, 4 and so on. The last holds for all later ages. */
  survivors: number[];
}

/** A row of `report deaths`. */
interface Site extends Curve {
  method: string;
  offset: number;
  line: string;
  allocated: string;
  own: boolean;
  bytes: number;
  died: number;
  mean: number;
  median: number;
  max: number;
  drag: number;
}

type Answers = { source: number; data?: { sites: Site[]; notice: string }; error?: string }[];

const maxRowsShown = 1000;
const plotHeight = 220;
const columns = ["site", "allocated", "bytes", "count", "died", "mean", "median", "max", "drag"];

const keyOf = (site: Site): string => `${site.method}@${site.offset} ${site.allocated}`;
const aliveAt = ({ survivors }: Curve, index: number): number => survivors[Math.min(index, survivors.length - 1)];

function ageName(index: number): string {
  if (index === 0) return "0";
  const unit = Math.floor((index - 1) / 10);
  return `${2 ** ((index - 1) % 10)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
}

function sumOf(curves: Curve[]): Curve {
  const ages = curves.reduce((most, { survivors }) => Math.max(most, survivors.length), 2);
  const total = (figure: (curve: Curve) => number) => curves.reduce((sum, curve) => sum + figure(curve), 0);
  return { count: total(({ count }) => count), survivors: Array.from({ length: ages }, (_, index) => total((curve) => aliveAt(curve, index))) };
}

function Survival({ curves }: { curves: [name: string, colour: string, curve: Curve][] }) {
  const ages = curves[0][2].survivors.length;
  const paint = (pen: Pen): Handlers => {
    const [left, top, right, bottom] = [44, 10, pen.width - 24, plotHeight - 22];
    const x = (index: number) => left + ((right - left) * index) / (ages - 1);
    const y = (share: number) => bottom - (bottom - top) * share;
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      pen.box(left, y(share), right - left, 1, pen.rule, 0.6);
      pen.text(`${100 * share}%`, left - 8, y(share), pen.faint, "right");
    }
    const stride = Math.ceil((ages * 56) / (right - left));
    for (let index = 1; index < ages; index += stride) pen.text(ageName(index), x(index), bottom + 12, pen.faint, "center");
    for (const [, colour, curve] of curves) {
      pen.stroke(colour, 2, 1, (path) => {
        for (let index = 0; index < ages; index++) path.lineTo(x(index), y(aliveAt(curve, index) / (curve.count || 1)));
      });
    }
    return {
      at: (at) => {
        const index = Math.max(0, Math.min(ages - 1, Math.round(((at - left) * (ages - 1)) / (right - left))));
        const lines = curves.map(([name, , curve]) => `${name}: ${exact(aliveAt(curve, index))} alive, ${percent(aliveAt(curve, index), curve.count)}`);
        return { tip: [`After ${ageName(index)}`, ...lines] };
      },
    };
  };
  return (
    <>
      <Plot label="The share of objects that outlive each age" height={plotHeight} paint={paint} />
      <Legend items={curves.map(([name, colour]) => [colour, name])} note="The share still alive, by the bytes allocated since birth" />
    </>
  );
}

export function LifetimesPage({ session }: { session: Session }) {
  const state = session.layout.pages?.lifetimes ?? {};
  const set = (changes: Record<string, string>) => session.update({ pages: { ...session.layout.pages, lifetimes: { ...state, ...changes } } });
  const { answer, error, busy } = useAnswer<Answers>("deaths", {});
  const space = String(state.space ?? "whole");
  return (
    <>
      <div class="toolbar">
        <div class="controls"><Menu label="Sites" value={space} choices={["whole", "app"]} change={(next) => set({ space: next })} /></div>
      </div>
      {error && <p class="notice">{error}</p>}
      <main>
        {!answer && <section class="panel wide" aria-busy={busy}><p class="empty">Finding deaths</p></section>}
        {answer?.map(({ source, data, error: why }) => {
          if (!data) return <p class="notice">{sourceName(session, source)}: {why}</p>;
          const sites = data.sites.filter(({ own }) => own || space === "whole");
          const byKey = new Map(sites.map((site) => [keyOf(site), site]));
          const nameOf = (site: Site) => `${shortName(site.method)} ${site.line || `@${site.offset}`}`;
          const chosen = byKey.get(String(state.site));
          const rows = sites.map((site): Cell[] => [keyOf(site), site.allocated, site.bytes, site.count, site.died,
            ...[site.mean, site.median, site.max, site.drag].map((figure) => (site.died ? figure : null))]);
          const show = (cell: Cell, column: number) => (column > 0 ? undefined
            : <button class="link" title={String(cell)} onClick={() => set({ site: String(cell) })}>{nameOf(byKey.get(String(cell))!)}</button>);
          return (
            <>
              {data.notice && <p class="notice">{sourceName(session, source)}: {data.notice}</p>}
              <section class="panel wide" data-view="survival">
                <header><h2>Survival in {sourceName(session, source)}</h2></header>
                <Survival curves={[["all", hit, sumOf(sites)], ...(chosen ? [[nameOf(chosen), chosenColour, chosen] as [string, string, Curve]] : [])]} />
              </section>
              <section class="panel wide" data-view="deaths">
                <header><h2>Lifetimes by site</h2></header>
                <Table columns={columns} rows={rows} show={show} marked={([key]) => key === state.site} limit={maxRowsShown} />
                <Legend note={`Lifetimes and drag are in bytes allocated meanwhile. Click a site for its curve${rows.length > maxRowsShown ? `. The first ${exact(maxRowsShown)} of ${exact(rows.length)} rows` : ""}`} />
              </section>
            </>
          );
        })}
      </main>
    </>
  );
}
