// Colours that read on light and on dark. The rest come from style.css.

export const palette = ["#3d7fe0", "#e8772e", "#2aa876", "#d1495b", "#8d6bd6", "#c9a227", "#22a3bd", "#d668b1", "#7f8c3a", "#8a8f99"];
export const nth = (index: number): string => palette[index % palette.length];
export const hit = palette[0];
export const miss = "#e5383b";
export const chosen = "#f0a020";

export const themed = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function hash(text: string): number {
  let value = 2166136261;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

/** A light colour for dark text, the same for a name in every view. */
export const colourOf = (name: string): string => `hsl(${hash(name) % 360} 62% ${62 + (hash(name) >>> 12) % 12}%)`;

/** Methods of one package share a hue. */
export function frameColour(method: string): string {
  const packageName = method.split("(")[0].split(".").slice(0, -2).join(".");
  return `hsl(${hash(packageName) % 360} 55% ${68 + hash(method) % 12}%)`;
}

/** From blue at 0 to red at 1. */
export const heat = (share: number): string => `hsl(${215 + 145 * share} 70% 56%)`;
