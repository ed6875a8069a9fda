// The script manager and the console.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api";
import { useAnswer } from "../use_answer";
import { hasDraft, NameForm, ScriptEditor } from "./script_editor";
import type { Offer, Script } from "./state";
import type { Watch } from "./use_watch";

function FileList({ watch, close }: { watch: Watch; close(): void }) {
  const { answer, error, busy } = useAnswer<{ files: Pick<Script, "name" | "path" | "comment">[] }>("heap", { do: "script.files" });
  return (
    <div class="files" role="menu" aria-busy={busy}>
      {error}
      {answer?.files.map(({ name, path, comment }) => (
        <button role="menuitem" disabled={watch.state.scripts.some((script) => script.path === path)} onClick={() => (watch.send("script.open", { name }), close())}>
          <b>{name}</b>{comment}
        </button>
      ))}
    </div>
  );
}

function ScriptRow({ watch, script, edit }: { watch: Watch; script: Script; edit(name: string): void }) {
  const { name, path, comment, enabled, state, modified, unreadable, fault } = script;
  const toggle = () => watch.send("script.enable", { name, enabled: !enabled },
    ({ scripts }) => ({ scripts: scripts.map((each) => (each.name === name ? { ...each, enabled: !enabled } : each)) }));
  const remove = () => watch.send("script.remove", { name }, ({ scripts }) => ({ scripts: scripts.filter((each) => each.name !== name) }));
  return (
    <li data-script={name}>
      <div class="script">
        <input type="checkbox" aria-label={`Enable ${name}`} checked={enabled} onChange={toggle} />
        <div onDblClick={() => edit(name)}>
          <b title={path}>{name}</b>{(modified || hasDraft(script)) && <span title="Changed since it last ran"> •</span>}
          <small>{comment}</small>
        </div>
        <span class={`pill ${state}`}>{state}</span>
        <div class="actions">
          <button onClick={() => edit(name)}>Edit</button>
          <button title="The file stays" onClick={remove}>Remove</button>
        </div>
      </div>
      {(fault || unreadable) && <pre class="error">{fault}{unreadable}</pre>}
    </li>
  );
}

function Console({ watch }: { watch: Watch }) {
  const { lines, commands = [] } = watch.state;
  const output = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const [text, setText] = useState("");
  // How far back in the history the text is, and what had been typed before going there.
  const recall = useRef({ back: 0, typed: "" });
  useLayoutEffect(() => {
    if (follows.current) output.current!.scrollTop = output.current!.scrollHeight;
  }, [lines.at(-1)?.number]);

  const onKey = (event: KeyboardEvent, { value, selectionStart }: HTMLTextAreaElement) => {
    const older = event.key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n");
    const newer = event.key === "ArrowDown" && !value.slice(selectionStart).includes("\n");
    if (older || newer) {
      const typed = recall.current.back === 0 ? value : recall.current.typed;
      const back = Math.max(0, Math.min(commands.length, recall.current.back + (older ? 1 : -1)));
      recall.current = { back, typed };
      setText(commands[commands.length - back] ?? typed);
    } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing && !value.endsWith(":")) {
      const command = value.trim();
      if (command) watch.send("script.command", { text: command }, () => ({ commands: commands.at(-1) === command ? commands : [...commands, command] }));
      recall.current.back = 0;
      follows.current = true;
      setText("");
    } else return;
    event.preventDefault();
  };
  return (
    <section class="panel console" data-view="console">
      <header><h2>Console</h2><div class="actions"><button onClick={() => watch.send("script.clear")}>Clear</button></div></header>
      <div role="log" ref={output} onScroll={({ currentTarget: log }) => (follows.current = log.scrollTop + log.clientHeight > log.scrollHeight - 8)}>
        {lines.map(({ number, voice, text: line }) => <div key={number} class={voice}>{line}</div>)}
      </div>
      <textarea aria-label="Python" rows={text.split("\n").length} value={text} spellcheck={false} placeholder="Python, such as gcs.getSpace(0). ↑ recalls, Shift-Enter adds a line."
        onInput={(event) => setText(event.currentTarget.value)} onKeyDown={(event) => onKey(event, event.currentTarget)} />
    </section>
  );
}

export function ScriptPanels({ watch, offer }: { watch: Watch; offer: Offer }) {
  const [mode, setMode] = useState("");
  const [edited, edit] = useState("");
  const [problem, setProblem] = useState("");
  const { scripts } = watch.state;
  if (!offer.scripts) {
    return (
      <section class="panel" data-view="scripts">
        <h2>Scripts</h2>
        <small>Python scripts add breakpoints, markers and spaces of their own. To let this page run them, give <code>startrail view</code> the option <code>--scripts FOLDER</code>.</small>
      </section>
    );
  }
  const toggle = (next: string) => (setMode(mode === next ? "" : next), setProblem(""));
  const create = (file: string) => void watch.call<{ name: string }>("script.new", { name: file })
    .then(({ name }) => (toggle("new"), edit(name)), (error: unknown) => setProblem(messageOf(error)));
  const script = scripts.find(({ name }) => name === edited);
  return (
    <div class="pair">
      <section class="panel" data-view="scripts">
        <header>
          <h2>Scripts</h2>
          <small>{offer.folder}</small>
          <div class="actions">
            <button aria-pressed={mode === "new"} disabled={!offer.folder} title={offer.folder ? undefined : "Needs --scripts FOLDER"} onClick={() => toggle("new")}>New</button>
            <button aria-pressed={mode === "open"} onClick={() => toggle("open")}>Open</button>
          </div>
        </header>
        {mode === "new" && <NameForm action="Create" take={create} />}
        {mode === "open" && <FileList watch={watch} close={() => setMode("")} />}
        {problem && <p class="notice" role="alert">{problem}</p>}
        <ul class="scroll">{scripts.map((each) => <ScriptRow key={each.name} watch={watch} script={each} edit={edit} />)}</ul>
        {scripts.length === 0 && !mode && <p class="empty">Open a script or an example, or make a new one.</p>}
      </section>
      <Console watch={watch} />
      {script && <ScriptEditor key={script.path} watch={watch} script={script} canCopy={offer.folder !== ""} edit={edit} />}
    </div>
  );
}
