// One view with its controls, drawn once for each source, or once for all when they are overlaid.
import { useMemo, useRef, useState } from "preact/hooks";
import { messageOf, type Answer } from "./api";
import { Count, Menu } from "./controls";
import { Drawing, settingsOf } from "./drawing";
import { follows, type Panel, type Settings } from "./layout";
import { methodsOfProfile } from "./methods";
import { PhaseControls } from "./phases";
import { saveImage } from "./save";
import { sourceName, type Session } from "./session";
import { useAnswer } from "./use_answer";

function withProfile(session: Session, answer: Answer): Answer {
  const { profile } = session.description.sources[answer.source];
  if (profile === undefined) return answer;
  try {
    return { ...answer, data: methodsOfProfile(profile) };
  } catch (error) {
    return { ...answer, error: `These results cannot be read: ${messageOf(error)}` };
  }
}

export function PanelView({ session, panel, index }: { session: Session; panel: Panel; index: number }) {
  const { layout, description, fixedAnswers } = session;
  const view = session.views.find(({ id }) => id === panel.view);
  const element = useRef<HTMLElement>(null);
  const [showsPhases, setShowsPhases] = useState(false);
  const asked = Object.fromEntries(Object.entries(panel.settings ?? {})
    .filter(([key]) => key === "subject" || view?.settings.some((slot) => slot.key === key)));
  const request = {
    panel: { view: panel.view, settings: asked, follow: panel.follow, source: panel.source, overlay: view?.overlays && panel.overlay },
    selection: view?.whole || panel.follow === "ignore" ? undefined : layout.selection,
    space: view?.whole ? undefined : layout.space,
  };
  const { answer, error, busy } = useAnswer<Answer[]>("panel", fixedAnswers ? undefined : request);
  const given = fixedAnswers?.[index] ?? answer;
  const answers = useMemo(() => given?.map((one) => withProfile(session, one)), [given]);

  const replace = (...panels: Panel[]) => session.update({ panels: layout.panels.flatMap((other, at) => (at === index ? panels : other)) });
  const change = (changes: Partial<Panel>) => replace({ ...panel, ...changes });
  const set = (settings: Settings) => change({ settings: { ...panel.settings, ...settings } });
  const moveUp = () => session.update({ panels: layout.panels.map((other, at, all) => (at === index ? all[at - 1] : at === index - 1 ? panel : other)) });

  const fitted = answers?.find(({ choices }) => choices);
  const settings = settingsOf(panel, fitted);
  const sources = description.sources.flatMap(({ kind }, source) => (kind === "database" ? [] : String(source)));
  const overlaid = view?.overlays && panel.overlay;
  const groups = !answers?.length ? [] : overlaid ? [answers] : answers.map((one) => [one]);
  const title = panel.title ?? view?.title ?? panel.view;
  const frozen = Boolean(fixedAnswers);
  const wide = panel.wide ?? (view?.wide || (answers?.length ?? 0) > 1);
  const hasPhases = !frozen && view?.query === "series";
  const menu = (key: string, label: string) => (fitted?.choices?.[key]?.length ?? 0) > 1 && (
    <Menu label={label} value={String(settings[key])} choices={fitted!.choices![key]} disabled={frozen} change={(value) => set({ [key]: value })} />
  );
  return (
    <section ref={element} class={wide ? "panel wide" : "panel"} data-view={panel.view} aria-busy={busy}>
      <header>
        <h2>{title}</h2>
        <div class="controls">
          {!view?.whole && menu("subject", "Events")}
          {fitted && view?.settings.map(({ key, label, property, min, max }) => label && (property !== "number" ? menu(key, label)
            : <Count label={label} value={Number(settings[key])} min={min} max={max} disabled={frozen} change={(value) => set({ [key]: value })} />))}
          {!view?.whole && layout.selection && (
            <Menu label="Selection" value={panel.follow ?? "filter"} choices={Object.keys(follows)} titles={follows} disabled={frozen}
              change={(follow) => change({ follow: follow as Panel["follow"] })} />
          )}
          {sources.length > 1 && (
            <Menu label="Show" value={String(panel.source ?? (overlaid ? "overlaid" : "side by side"))} disabled={frozen}
              choices={["side by side", ...(view?.overlays ? ["overlaid"] : []), ...sources]}
              titles={Object.fromEntries(sources.map((source) => [source, sourceName(session, Number(source))]))}
              change={(shown) => change({ source: sources.includes(shown) ? Number(shown) : undefined, overlay: shown === "overlaid" })} />
          )}
        </div>
        <div class="actions">
          {hasPhases && <button aria-pressed={showsPhases} aria-expanded={showsPhases} onClick={() => setShowsPhases(!showsPhases)}>Phases</button>}
          <button onClick={() => void saveImage(title, element.current!).catch((failure: unknown) => session.complain(messageOf(failure)))}>Image</button>
          {!frozen && <button onClick={() => replace(panel, { ...panel })}>Clone</button>}
          {!frozen && index > 0 && <button aria-label="Move up" title="Move up" onClick={moveUp}>↑</button>}
          <button aria-label="Width" title={wide ? "Half width" : "Full width"} onClick={() => change({ wide: !wide })}>↔</button>
          {!frozen && <button aria-label="Close" title="Close" onClick={() => replace()}>×</button>}
        </div>
      </header>
      {showsPhases && hasPhases && <PhaseControls session={session} panel={request.panel} />}
      {error && <p class="empty">{error}</p>}
      {answers?.length === 0 && <p class="empty">This view needs a trace.</p>}
      <div class="drawings">
        {view && groups.map((group) => (
          <div key={group[0].source}>
            {sources.length > 1 && group.length === 1 && <h3>{sourceName(session, group[0].source)}</h3>}
            <Drawing session={session} view={view} panel={panel} answers={group} set={set} />
          </div>
        ))}
      </div>
    </section>
  );
}
