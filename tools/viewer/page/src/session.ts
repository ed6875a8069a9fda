// What every part of the page is given.
import type { Answer, Description } from "./api";
import type { Layout } from "./layout";
import type { View } from "./view";

export interface Session {
  views: View[];
  description: Description;
  layout: Layout;
  /** For each panel, in a page that has no server. */
  fixedAnswers?: Answer[][];
  update(changes: Partial<Layout>): void;
  showCode(source: number, name: string): void;
  complain(message: string): void;
}

export function sourceName({ description: { sources } }: Session, source: number): string {
  const base = (path: string) => path.slice(path.lastIndexOf("/") + 1);
  const name = sources[source].name;
  return sources.filter((other) => base(other.name) === base(name)).length > 1 ? name : base(name);
}
