// The bar that plays the history, and the connection to a JVM.
import { useState } from "preact/hooks";
import { messageOf } from "../api";
import { Menu } from "../controls";
import { exact } from "../format";
import { isStill } from "./state";
import type { Watch } from "./use_watch";

const icons = {
  First: "M3 3h2v10H3zM13 3v10L6 8z",
  "Step back": "M9 3v10L2 8zM11 3h2v10h-2z",
  Play: "M4 2v12l10-6z",
  Pause: "M3.5 3h3v10h-3zM9.5 3h3v10h-3z",
  "Step forward": "M7 3v10l7-5zM3 3h2v10H3z",
  Last: "M11 3h2v10h-2zM3 3v10l7-5z",
};
const rates = ["1", "2", "5", "10", "30", "100", "0"];
const rateTitles = Object.fromEntries(rates.map((rate) => [rate, rate === "0" ? "no limit" : `${rate} a second`]));
const linkTitles = { none: "", running: "JVM running", pausing: "JVM stops at its next collection", paused: "JVM held" };

function Key({ name, disabled, press }: { name: keyof typeof icons; disabled: boolean; press(): void }) {
  return (
    <button class={name === "Play" || name === "Pause" ? "primary" : ""} aria-label={name} title={name} disabled={disabled} onClick={press}>
      <svg viewBox="0 0 16 16"><path d={icons[name]} /></svg>
    </button>
  );
}

export function ConnectForm({ watch, done }: { watch: Watch; done?(): void }) {
  const [address, setAddress] = useState(watch.state.link.address);
  const [problem, setProblem] = useState("");
  const [connecting, setConnecting] = useState(false);
  const connect = (form: HTMLFormElement) => {
    const fields = new FormData(form);
    setConnecting(true);
    watch.call("connect", { address: address.trim(), token: String(fields.get("token") ?? "").trim(), paused: fields.has("paused") })
      .then(done, (error: unknown) => setProblem(messageOf(error))).finally(() => setConnecting(false));
  };
  return (
    <form class="connect" onSubmit={(event) => (event.preventDefault(), connect(event.currentTarget))}>
      <h2>Connect to a JVM</h2>
      <small>Start it with <code>-agentpath:libstartrail.so=spec=gc,listen=unix:/tmp/heap.sock</code></small>
      <label>Address<input required value={address} placeholder="unix:PATH or tcp:PORT" spellcheck={false} onInput={(event) => setAddress(event.currentTarget.value)} /></label>
      {address.trim().startsWith("tcp:") && <label>Token<input name="token" type="password" autocomplete="off" placeholder="by default, $STARTRAIL_TOKEN" /></label>}
      <label class="check"><input name="paused" type="checkbox" />Pause at the start</label>
      {problem && <p class="notice" role="alert">{problem}</p>}
      <button class="primary" disabled={connecting}>Connect</button>
    </form>
  );
}

function Player({ watch, live }: { watch: Watch; live: boolean }) {
  const { frame, count, destination, playing } = watch.state;
  const index = frame?.index ?? 0;
  const atEnd = destination + 1 >= count;
  const stopsAt = (to: number) => () => ({ destination: Math.min(to, count - 1), playing: false });
  const seek = (to: number, topic?: string) => watch.send("seek", { to }, stopsAt(to), topic);
  const play = (from?: number) => watch.send("play", { from }, (state) => ({ destination: from ?? state.destination, playing: true }));
  return (
    <>
      <div class="keys">
        <Key name="First" disabled={destination === 0} press={() => seek(0)} />
        <Key name="Step back" disabled={destination === 0} press={() => watch.send("step", { forward: false }, stopsAt(destination - 1))} />
        <Key name={playing ? "Pause" : "Play"} disabled={!frame}
          press={() => (playing ? watch.send("pause", {}, () => ({ playing: false })) : play(atEnd && !live ? 0 : undefined))} />
        <Key name="Step forward" disabled={atEnd && !live} press={() => watch.send("step", { forward: true }, stopsAt(destination + 1))} />
        <Key name="Last" disabled={atEnd} press={() => (live && playing ? play : seek)(count - 1)} />
      </div>
      <input type="range" aria-label="Event" min={0} max={Math.max(0, count - 1)} value={destination} disabled={!frame}
        onInput={(event) => seek(event.currentTarget.valueAsNumber, "slider")} />
      <span class="position">{frame ? <>Event <b>{exact(index)}</b> of 0–{exact(count - 1)}</> : "No events"}</span>
    </>
  );
}

export function Transport({ watch }: { watch: Watch }) {
  const { rate, link, sources, source, chosenSource = source, holdsJvm } = watch.state;
  const [connecting, setConnecting] = useState(false);
  const live = link.state !== "none" && link.shown;
  const still = isStill(watch.state);
  return (
    <div class="toolbar transport">
      {still ? <b class="source">{sources[source!]}</b> : <Player watch={watch} live={live} />}
      <div class="controls">
        {!still && <Menu label="Speed" value={String(rate)} choices={rates} titles={rateTitles} change={(value) => watch.send("rate", { rate: Number(value) }, () => ({ rate: Number(value) }))} />}
        {sources.length > 1 && (
          <Menu label="Show" value={String(chosenSource)} choices={Object.keys(sources)} titles={Object.fromEntries(sources.map((name, each) => [each, `${each + 1}: ${name.replace(/ at .*|^[^ ]*\//g, "")}`]))}
            change={(value) => watch.send("select", { source: Number(value) }, () => ({ chosenSource: Number(value) }))} />
        )}
        {live && <label><input type="checkbox" checked={holdsJvm} onChange={() => watch.send("hold", { holds: !holdsJvm }, () => ({ holdsJvm: !holdsJvm }))} />Pause holds the JVM</label>}
        {link.state !== "none" && <span class={`pill ${link.state}`} role="status" title={link.address}>{linkTitles[link.state]}</span>}
        {link.state === "none"
          ? <button aria-expanded={connecting} onClick={() => setConnecting(!connecting)}>Connect…</button>
          : <button onClick={() => watch.send("disconnect")}>Leave</button>}
      </div>
      {connecting && <div class="popover"><ConnectForm watch={watch} done={() => setConnecting(false)} /></div>}
    </div>
  );
}
