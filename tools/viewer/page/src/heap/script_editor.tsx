// Edits one script's file. Text that has not been saved outlives the editor, until the page is closed.
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../api";
import type { Script } from "./state";
import type { Watch } from "./use_watch";

interface Draft { before: string; text: string }

const drafts = new Map<string, Draft>();
const indent = "    ";

export const hasDraft = ({ path }: Script): boolean => drafts.has(path);
const warnOfDrafts = (event: Event) => drafts.size > 0 && event.preventDefault();

export function NameForm({ action, take }: { action: string; take(name: string): void }) {
  return (
    <form class="controls" onSubmit={(event) => (event.preventDefault(), take(String(new FormData(event.currentTarget).get("name"))))}>
      <input name="name" required aria-label="File name" placeholder="name.py" spellcheck={false} />
      <button>{action}</button>
    </form>
  );
}

interface Props { watch: Watch; script: Script; canCopy: boolean; edit(name: string): void }

export function ScriptEditor({ watch, script, canCopy, edit }: Props) {
  const { name, path } = script;
  const [draft, setDraft] = useState(drafts.get(path));
  const [problem, setProblem] = useState("");
  const numbers = useRef<HTMLPreElement>(null);
  const isExample = path.startsWith("example:");
  const fail = (error: unknown) => setProblem(messageOf(error));
  const update = (next: Draft) => {
    if (next.text === next.before) drafts.delete(path);
    else drafts.set(path, next);
    setDraft(next);
    setProblem("");
  };
  const read = () => void watch.call<{ text: string }>("script.read", { name }).then(({ text }) => update({ before: text, text }), fail);
  useEffect(() => {
    addEventListener("beforeunload", warnOfDrafts);
    if (!draft) read();
  }, []);
  useEffect(() => numbers.current?.scrollIntoView({ block: "nearest" }), [draft === undefined]);

  const save = ({ before, text }: Draft) => void watch.call("script.save", { name, before, text })
    .then(() => update({ before: text, text: drafts.get(path)?.text ?? text }), fail);
  const copy = (file: string) => void watch.call<{ name: string }>("script.new", { name: file, text: draft?.text }).then((made) => {
    drafts.delete(path);
    watch.send("script.enable", { name, enabled: false });
    edit(made.name);
  }, fail);
  const onKey = (event: KeyboardEvent, area: HTMLTextAreaElement) => {
    const line = area.value.slice(0, area.selectionStart).split("\n").pop()!;
    // The one way to insert text that keeps the browser's undo.
    const insert = (text: string) => document.execCommand("insertText", false, text);
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) save(draft!);
    else if (event.key === "Escape") area.blur();
    else if (event.key === "Tab" && !event.shiftKey && area.selectionStart === area.selectionEnd) insert(indent);
    else if (event.key === "Enter" && !event.isComposing) insert(`\n${/^\s*/.exec(line)![0]}${line.endsWith(":") ? indent : ""}`);
    else return;
    event.preventDefault();
  };
  const changed = draft?.text !== draft?.before;
  return (
    <section class="panel wide" data-view="editor">
      <header>
        <h2>{name}{changed && " •"}</h2>
        <small>{isExample ? "built in, so save a copy to change it" : path}</small>
        <div class="actions controls">
          {canCopy && <NameForm action="Save a copy" take={copy} />}
          <button title="Drop the changes, and read the file again" onClick={read}>Revert</button>
          {!isExample && <button class="primary" disabled={!changed} onClick={() => save(draft!)}>Save</button>}
          <button onClick={() => edit("")}>Close</button>
        </div>
      </header>
      {problem && <p class="notice" role="alert">{problem}</p>}
      {draft && (
        <div class="editor">
          <pre ref={numbers} aria-hidden>{draft.text.split("\n").map((_, line) => line + 1).join("\n")}</pre>
          <textarea aria-label="Script" wrap="off" spellcheck={false} value={draft.text}
            onInput={(event) => update({ ...draft, text: event.currentTarget.value })}
            onScroll={(event) => (numbers.current!.scrollTop = event.currentTarget.scrollTop)}
            onKeyDown={(event) => onKey(event, event.currentTarget)} />
        </div>
      )}
    </section>
  );
}
