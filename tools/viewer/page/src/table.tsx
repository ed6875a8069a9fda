// A table that sorts by any column.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { exact } from "./format";

export type Cell = string | number | null;

interface Props {
  columns: string[];
  rows: Cell[][];
  show?(cell: Cell, column: number, row: Cell[]): ComponentChildren;
  marked?(row: Cell[]): boolean;
  /** The most rows to show, once they are sorted. */
  limit?: number;
}

const compare = (a: Cell, b: Cell): number =>
  typeof a === "number" && typeof b === "number" ? b - a : Number(a === null) - Number(b === null) || String(a).localeCompare(String(b));

export function Table({ columns, rows, show, marked, limit }: Props) {
  const [[by, direction], setSort] = useState([-1, 1]);
  const sorted = by < 0 || by >= columns.length ? rows : [...rows].sort((a, b) => direction * compare(a[by], b[by]));
  const kinds = columns.map((_, column) => (rows.some((row) => typeof row[column] === "number") ? "number" : "text"));
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th class={kinds[column]}>
                <button onClick={() => setSort([column, column === by ? -direction : 1])}>
                  {name}{column === by && (direction > 0 ? " ↓" : " ↑")}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, limit).map((row) => (
            <tr class={marked?.(row) ? "chosen" : ""}>
              {row.map((cell, column) => (
                <td class={kinds[column]}>{show?.(cell, column, row) ?? (typeof cell === "number" ? exact(cell) : (cell ?? "–"))}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
