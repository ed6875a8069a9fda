// One space: its tiles, how they are drawn, and its legend and summary.
import { Menu } from "../controls";
import { exact } from "../format";
import { amount, bytes, isEnum, isUsed, styles, summaryOf, type Look } from "./look";
import { marksOf, withMarks, type Space, type State, type Stream } from "./state";
import { gap, Tiles } from "./tiles";
import type { Watch } from "./use_watch";

/** Most of a heap's address range may never have had memory. A virtual space goes by the space that it resembles. */
function tilesWorthShowing(state: State, space: Space): number[] {
  const model = space.owner ? state.frame?.spaces.find(({ control }) => control.length === space.control.length) : space;
  const worth = space.control.map((control) => !model || isUsed(control));
  for (const [first, end] of state.extents?.[model?.id ?? -1] ?? []) worth.fill(true, first, end);
  const { cursor, tiles } = marksOf(state, space);
  for (const tile of [cursor, ...tiles]) if (tile in worth) worth[tile] = true;
  return [...worth.keys()].filter((tile) => worth[tile]);
}

const withGaps = (tiles: number[]): number[] => tiles.flatMap((tile, index) => (index > 0 && tiles[index - 1] !== tile - 1 ? [gap, tile] : tile));

function StreamSummary({ look, space, stream }: { look: Look; space: Space; stream: Stream }) {
  const summary = summaryOf(space, stream);
  const swatches = look.swatches(stream);
  if (!isEnum(stream)) {
    const background = look.tint(space) ? "linear-gradient(var(--rule) 50%, var(--faint) 50%)" : swatches[0].colour;
    return <span><i style={{ background }} />{stream.name} <b>{summary.map((value) => amount(stream, value)).join(", ")}</b></span>;
  }
  return (
    <>
      <div class="shares">{swatches.map(({ colour }, index) => summary[index] > 0 && <i style={{ background: colour, flexGrow: summary[index] }} />)}</div>
      {swatches.map(({ label, colour }, index) => (
        <span class={summary[index] ? "" : "absent"}><i style={{ background: colour }} />{label} <b>{exact(summary[index] ?? 0)}</b></span>
      ))}
    </>
  );
}

export function SpacePanel({ watch, look, space }: { watch: Watch; look: Look; space: Space }) {
  const shown = look.streams(space);
  const all = space.control.length;
  const worth = tilesWorthShowing(watch.state, space);
  const showsAll = look.get(`all ${space.name}`) === "yes";
  const marked = marksOf(watch.state, space).tiles.length;
  const toggle = (stream: Stream) => {
    const next = shown.includes(stream) ? shown.filter((each) => each !== stream) : [...shown, stream];
    if (next.length > 0) look.set(`streams ${space.name}`, next.map((each) => space.streams.indexOf(each)).join());
  };
  const clearMarkers = () => watch.send("clearMarkers", { space: space.id }, (state) => withMarks(state, space, { tiles: [], colours: [] }));
  const zoom = (by: number) => look.set(`zoom ${space.name}`, String(look.zoom(space) + by));
  return (
    <section class="panel" data-space={space.name}>
      <header>
        <h2>{space.name}</h2>
        <small>{exact(all)} tiles{space.owner ? `, by ${space.owner}` : ` of ${bytes(space.tileBytes ?? 0)}`}</small>
        <div class="segments" role="group" aria-label="Streams">
          {space.streams.map((stream) => <button aria-pressed={shown.includes(stream)} onClick={() => toggle(stream)}>{stream.name}</button>)}
        </div>
        <div class="actions controls">
          <Menu label="Draw" value={look.style(space)} choices={Object.keys(styles)} titles={styles} change={(style) => look.set(`style ${space.name}`, style)} />
          {marked > 0 && <button onClick={clearMarkers}>Clear {exact(marked)} {marked === 1 ? "marker" : "markers"}</button>}
          {worth.length < all && (
            <button aria-pressed={showsAll} title={`${exact(all - worth.length)} tiles have never had memory`}
              onClick={() => look.set(`all ${space.name}`, showsAll ? "no" : "yes")}>All tiles</button>
          )}
          <div class="segments">
            <button aria-label="Zoom out" title="Zoom out" onClick={() => zoom(-1)}>−</button>
            <button aria-label="Zoom in" title="Zoom in" onClick={() => zoom(1)}>+</button>
          </div>
        </div>
      </header>
      <Tiles watch={watch} look={look} space={space} places={showsAll ? [...space.control.keys()] : withGaps(worth)} />
      <div class="legend">
        {shown.map((stream) => <StreamSummary look={look} space={space} stream={stream} />)}
      </div>
      <div class="legend totals">{space.totals.map(({ name, bytes: count }) => <span class={count ? "" : "absent"}>{name} <b>{bytes(count)}</b></span>)}</div>
    </section>
  );
}
