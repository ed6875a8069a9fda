// Labelled inputs, and the closing of menus.

interface MenuProps {
  label: string;
  value: string;
  choices: string[];
  titles?: Record<string, string>;
  disabled?: boolean;
  change(value: string): void;
}

export function Menu({ label, value, choices, titles, disabled, change }: MenuProps) {
  return (
    <label>
      {label}
      <select aria-label={label} value={value} disabled={disabled} onChange={(event) => change(event.currentTarget.value)}>
        {choices.map((name) => <option value={name}>{titles?.[name] ?? name}</option>)}
      </select>
    </label>
  );
}

/** Closes an open menu of any page, by the button beside it that opened it. False if there is none. */
export function closeMenu(): boolean {
  const menu = document.querySelector("[role=menu], [data-closes]");
  const opener = menu?.parentElement!.querySelector<HTMLElement>('[aria-expanded="true"], [aria-pressed="true"]');
  opener?.focus({ preventScroll: true });
  opener?.click();
  return Boolean(opener);
}

interface CountProps {
  label: string;
  value: number;
  min?: number;
  max?: number;
  disabled?: boolean;
  change(value: number): void;
}

export function Count({ label, value, min = 0, max = Infinity, disabled, change }: CountProps) {
  return (
    <label>
      {label}
      <input key={value} type="number" defaultValue={String(value)} min={min} max={max} disabled={disabled}
        onChange={(event) => change(Math.max(min, Math.min(max, Math.round(Number(event.currentTarget.value)))))} />
    </label>
  );
}
