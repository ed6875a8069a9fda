// Waits for the server's pass over the traces, then shows one of the pages.
import { render, type ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { ask, embeddedReport, messageOf, type Report, type Source, type Status } from "./api";
import { CallsPage } from "./calls_page";
import { CodeDrawer } from "./code";
import { closeMenu } from "./controls";
import { brief } from "./format";
import { HeapPage } from "./heap/heap_page";
import { layoutOfUrl, putInUrl, type Layout } from "./layout";
import { LifetimesPage } from "./lifetimes_page";
import { reachedTime, tidied } from "./selection";
import { overviewOf, type Session } from "./session";
import { SitePage } from "./site_page";
import { StepsPage } from "./steps_page";
import { rememberTheme, startingTheme } from "./theme";
import type { View } from "./view";
import { ViewsPage } from "./views_page";

/** A page is offered if some source is of a kind that it shows. The server says whether the heap and lifetimes pages are; the latter, the calls and the steps need one. */
const pages: { id: string; title: string; kinds: Source["kind"][]; Page: ComponentType<{ session: Session }> }[] = [
  { id: "views", title: "Views", kinds: ["trace", "profile"], Page: ViewsPage },
  { id: "calls", title: "Calls", kinds: ["trace"], Page: CallsPage },
  { id: "steps", title: "Steps", kinds: ["trace"], Page: StepsPage },
  { id: "lifetimes", title: "Lifetimes", kinds: [], Page: LifetimesPage },
  { id: "site", title: "Benchmarks", kinds: ["database"], Page: SitePage },
  { id: "heap", title: "Heap", kinds: [], Page: HeapPage },
];

const pollMilliseconds = 200;

function App({ report, ...start }: Pick<Session, "views" | "description" | "layout"> & { report?: Report }) {
  const { sources, heap } = start.description;
  const [asked, setLayout] = useState(start.layout);
  const askedTime = asked.selection?.time;
  const time = askedTime && reachedTime(sources, askedTime);
  const layout = askedTime ? { ...asked, selection: tidied({ ...asked.selection, time }) } : asked;
  const fixedAnswers = (layout.space === "app") === (start.layout.space === "app") ? report?.answers : report?.otherSpace;
  const [code, setCode] = useState<{ source: number; name: string }>();
  const [complaint, complain] = useState("");
  const [theme, setTheme] = useState(startingTheme);
  const otherTheme = theme === "dark" ? "light" : "dark";
  const [failure] = useErrorBoundary();
  // Before the canvases paint, as they read its colours.
  document.documentElement.dataset.theme = theme;
  useEffect(() => {
    const close = (event: KeyboardEvent) => event.key === "Escape" && !closeMenu() && setCode(undefined);
    addEventListener("keydown", close);
    return () => removeEventListener("keydown", close);
  }, []);
  useEffect(() => {
    if (fixedAnswers) return;
    const follow = () => {
      try {
        setLayout(layoutOfUrl() ?? start.layout);
      } catch (error) {
        complain(`The layout in the URL is wrong: ${messageOf(error)}`);
      }
    };
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  const session: Session = {
    ...start,
    layout,
    unreachedTime: time ? undefined : askedTime,
    fixedAnswers,
    complain,
    showCode: (source, name) => setCode({ source, name }),
    update(changes) {
      const next = { ...layout, ...changes };
      if (!fixedAnswers) putInUrl(next);
      setLayout(next);
      complain("");
    },
  };
  if (failure) return <p class="notice">This layout cannot be shown: {messageOf(failure)}. <a href={location.search}>Start again</a></p>;
  const isOffered: Record<string, boolean | undefined> = { heap: heap?.offered, lifetimes: sources.some(({ graph }) => graph) };
  const offered = pages.filter(({ id, kinds }) => (isOffered[id] ?? sources.some(({ kind }) => kinds.includes(kind))) && (!report || !["calls", "steps", "lifetimes"].includes(id)));
  const shown = offered.find(({ id }) => id === layout.page) ?? offered[0];
  return (
    <div class="app">
      <div class="pages">
        <nav>
          <h1>Startrail</h1>
          {offered.length > 1 && offered.map((page) => (
            <button aria-pressed={page === shown} onClick={() => session.update({ page: page.id })}>{page.title}</button>
          ))}
          <span class="sources" title={sources.map(({ name, about }) => `${name}  ${about ?? ""}`).join("\n")}>
            {sources.map(({ name }) => name).join(", ")}
          </span>
          <button onClick={() => (rememberTheme(otherTheme), setTheme(otherTheme))}>{theme === "dark" ? "Light" : "Dark"}</button>
        </nav>
        {complaint && <p class="notice" role="alert">{complaint}</p>}
        <shown.Page session={session} />
      </div>
      {code && <CodeDrawer session={session} {...code} close={() => setCode(undefined)} />}
    </div>
  );
}

function Loading({ traces }: Status) {
  return (
    <div class="loading">
      <h1>Startrail</h1>
      {traces.map(({ name, read, size }) => (size
        ? <p>Reading {name}: {Math.floor((100 * read) / size)}% of {brief(size)}B<progress value={read} max={size} /></p>
        : <p>Reading {name}: {brief(read)}B<progress /></p>
      ))}
    </div>
  );
}

async function connect(views: View[], root: HTMLElement): Promise<void> {
  for (let status = await ask<Status>("status"); !status.ready; status = await ask<Status>("status")) {
    render(<Loading {...status} />, root);
    await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
  }
  const description = await ask<Session["description"]>("describe");
  description.heap = await ask("heap", { do: "offer" });
  const page = description.heap?.first ? "heap" : undefined;
  const layout = layoutOfUrl() ?? (await ask<Layout | null>("layout")) ?? { ...overviewOf(description), page };
  document.title = `${description.sources.map(({ name }) => name).join(", ") || "Heap"} – Startrail`;
  render(<App views={views} description={description} layout={layout} />, root);
}

export function start(views: View[]): void {
  const root = document.getElementById("app")!;
  const report = embeddedReport();
  document.documentElement.dataset.theme = startingTheme();
  if (report) return render(<App views={views} description={report.description} layout={report.layout} report={report} />, root);
  connect(views, root).catch((error: unknown) =>
    render(<p class="notice" role="alert">{messageOf(error)} <a href={location.search}>Start again</a></p>, root));
}
