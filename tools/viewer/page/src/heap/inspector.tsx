// The column beside the spaces: the event, the cursor's tile, counters and filters, colours, and facts.
import { useLayoutEffect, useRef } from "preact/hooks";
import { duration, exact } from "../format";
import { Plot } from "../plot";
import { bytes, isEnum, isUsed, parts, shares, valueText, type Look } from "./look";
import { controls, marksOf, spacesOf, type Filter, type Frame, type Space } from "./state";
import { margin, tilePainter } from "./tiles";
import type { Watch } from "./use_watch";

const magnifiedPitch = 44;
const concurrentCollectors = /ZGC|Shenandoah/;
const filterLimits = { period: [1, 2 ** 32 - 1], delay: [0, 3_600_000] };

const Facts = ({ facts }: { facts: [string, string][] }) =>
  <dl>{facts.map(([name, value]) => value && <><dt>{name}</dt><dd>{value}</dd></>)}</dl>;

const changeText = ({ used, usedBefore }: Frame): string =>
  (used === usedBefore ? "none" : `${bytes(Math.abs(used - usedBefore))} ${used < usedBefore ? "less" : "more"} than at the event before`);

function EventPanel({ name, frame }: { name: string; frame: Frame }) {
  return (
    <section class="panel" data-view="event">
      <h2>{name}</h2>
      <div class="tiles">
        <div title={`${exact(frame.used)} bytes`}><b>{bytes(frame.used)}</b>in use</div>
        <div title={`${exact(frame.committed)} bytes`}><b>{bytes(frame.committed)}</b>committed</div>
      </div>
      <Facts facts={[
        ["Change", frame.index > 0 ? changeText(frame) : ""],
        ["Cause", frame.cause || "–"], ["Time", duration(frame.time)], ["Elapsed", duration(frame.elapsed, 3)],
        ["Compensation", `${duration(frame.compensation, 3)}, ${duration(frame.totalCompensation, 3)} in all`],
        ["Difference", duration(Math.max(0, frame.elapsed - frame.compensation), 3)],
      ]} />
      {concurrentCollectors.test(frame.collector) && (
        <p class="note">{frame.collector} frees memory between its pauses, while the program runs. So what it has freed shows at the start of a later pause.</p>
      )}
    </section>
  );
}

function TilePanel({ watch, look, space }: { watch: Watch; look: Look; space: Space }) {
  const marks = marksOf(watch.state, space);
  const tile = marks.cursor;
  const address = space.addresses?.[tile] ?? (space.firstAddress && space.firstAddress + tile * (space.tileBytes ?? 0));
  const control = Object.entries(controls).filter(([, bit]) => space.control[tile] & bit).map(([name]) => name);
  return (
    <section class="panel" data-view="tile">
      <h2>{space.tileTitle} {tile} <small>in {space.name}</small></h2>
      <Plot label="The tile and its neighbours, enlarged" height={magnifiedPitch + margin} paint={(pen) => {
        const columns = Math.floor((pen.width - margin) / magnifiedPitch);
        const first = Math.max(0, tile - Math.floor(columns / 2));
        tilePainter(space, marks, look)(pen, [...space.control.keys()].slice(first, first + columns), columns, magnifiedPitch, margin);
        return {};
      }} />
      <dl>
        {isUsed(space.control[tile]) && space.streams.map((stream) => (
          <>
            <dt>{stream.name}</dt>
            <dd title={exact(stream.values[tile])}>
              {valueText(space, stream, tile)}
              {!isEnum(stream) && <div class="gauge"><i style={{ width: `${100 * shares(space, stream)(tile)}%`, background: look.swatches(stream)[0].colour }} /></div>}
            </dd>
          </>
        ))}
      </dl>
      <Facts facts={[
        ["Address", address ? `0x${address.toString(16)}` : ""], ["Block", space.blockInfo ?? bytes(space.tileBytes ?? 0)],
        ["Marks", [...control, ...(marks.tiles.includes(tile) ? ["marked"] : [])].join(", ")],
      ]} />
    </section>
  );
}

/** Only a new `value` is written to the field, so that drawing the page again leaves what is being typed. */
function NumberField({ label, value, limits: [least, most], change }: { label: string; value: number; limits: number[]; change(value: number): void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (field.current!.valueAsNumber = value), [value]);
  return <input ref={field} type="number" aria-label={label} min={least} max={most} onChange={({ currentTarget: input }) => {
    input.valueAsNumber = Math.max(least, Math.min(most, Math.round(Number(input.value))));
    change(input.valueAsNumber);
  }} />;
}

function FilterPanel({ watch }: { watch: Watch }) {
  const { eventNames, filters, frame } = watch.state;
  // Only the change is sent, so that it undoes none that a script or another tab has made.
  const change = (type: number, changes: Partial<Filter>) => watch.send("filter", { type, ...changes },
    (state) => ({ filters: state.filters.map((filter, each) => (each === type ? { ...filter, ...changes } : filter)) }));
  const reset = () => {
    const plain = { filters: filters.map(() => ({ enabled: true, period: 1, delay: 0, pause: false })) };
    watch.send("filters", plain, () => plain);
  };
  const flag = (type: number, key: "enabled" | "pause") =>
    <input type="checkbox" aria-label={`${eventNames[type]} ${key}`} checked={filters[type][key]} onChange={(event) => change(type, { [key]: event.currentTarget.checked })} />;
  const count = (type: number, key: "period" | "delay") =>
    <NumberField label={`${eventNames[type]} ${key}`} value={filters[type][key]} limits={filterLimits[key]} change={(value) => change(type, { [key]: value })} />;
  return (
    <section class="panel filters" data-view="filters">
      <header>
        <h2>Counters and filters</h2>
        <div class="actions">
          <button onClick={reset}>Reset</button>
        </div>
      </header>
      <table>
        <thead><tr><th /><th class="number">Count</th><th>On</th><th title="Only every Nth">Period</th><th title="Milliseconds to wait after each">Delay</th><th>Pause</th></tr></thead>
        <tbody>
          {eventNames.map((name, type) => (
            <tr class={frame?.event === type ? "chosen" : ""}>
              <td class="text">{name}</td><td class="number">{exact(frame?.counts[type] ?? 0)}</td>
              <td>{flag(type, "enabled")}</td><td>{count(type, "period")}</td><td>{count(type, "delay")}</td><td>{flag(type, "pause")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function ColourPanel({ look, spaces }: { look: Look; spaces: Space[] }) {
  const swatches = new Map([
    ...spaces.flatMap(({ streams }) => streams).flatMap((stream) => look.swatches(stream)),
    ...parts.map((part) => ({ key: part, label: part, colour: look.partColour(part) })),
  ].map((swatch) => [swatch.key, swatch]));
  return (
    <details class="panel" data-view="colours">
      <summary>Colours</summary>
      <div class="swatches">
        {[...swatches.values()].map(({ key, label, colour }) => (
          <label key={key + colour}><input type="color" defaultValue={colour} onChange={(event) => look.set(`colour ${key}`, event.currentTarget.value)} />{label}</label>
        ))}
      </div>
      <div class="controls"><button onClick={() => look.resetColours()}>Defaults</button></div>
    </details>
  );
}

export function Inspector({ watch, look }: { watch: Watch; look: Look }) {
  const { state } = watch;
  const { frame } = state;
  const spaces = spacesOf(state);
  const pointed = spaces.filter((space) => marksOf(state, space).cursor in space.control);
  return (
    <div class="column">
      {frame && <EventPanel name={state.eventNames[frame.event]} frame={frame} />}
      {pointed.map((space) => <TilePanel key={space.id} watch={watch} look={look} space={space} />)}
      {frame && pointed.length === 0 && <section class="panel"><small>Click a tile for its properties. Right-click marks it, and Shift-click marks up to it.</small></section>}
      <FilterPanel watch={watch} />
      <ColourPanel look={look} spaces={spaces} />
      <details class="panel" data-view="facts">
        <summary>General information</summary>
        <Facts facts={[["Source", state.sources[state.source ?? -1]], ["Collector", frame?.collector ?? ""], ...state.facts]} />
      </details>
    </div>
  );
}
