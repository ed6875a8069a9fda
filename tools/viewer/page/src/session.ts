// What every part of the page is given.
import type { Answer, Description } from "./api";
import type { Layout, Time } from "./layout";
import type { View } from "./view";

export interface Session {
  views: View[];
  description: Description;
  layout: Layout;
  /** The layout's own time, if no trace reaches it. */
  unreachedTime?: Time;
  /** For each panel, in a page that has no server. */
  fixedAnswers?: Answer[][];
  update(changes: Partial<Layout>): void;
  showCode(source: number, name: string): void;
  complain(message: string): void;
}

/** The overview leaves out the JDK's own code, if there is any other. */
export const overviewOf = ({ overview, sources }: Description): Layout =>
  ({ panels: overview, space: sources.some(({ application }) => application) ? "app" : undefined });

export function sourceName({ description: { sources } }: Session, source: number): string {
  const base = (path: string) => path.slice(path.lastIndexOf("/") + 1);
  const name = sources[source].name;
  return sources.filter((other) => base(other.name) === base(name)).length > 1 ? name : base(name);
}
