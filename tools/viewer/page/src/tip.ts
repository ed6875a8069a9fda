// The one tooltip. Its first line is a name.

let tip: HTMLElement | undefined;

export function showTip(event: MouseEvent, lines: string[]): void {
  tip ??= document.body.appendChild(Object.assign(document.createElement("div"), { id: "tip", role: "tooltip" }));
  tip.replaceChildren(...lines.map((line) => Object.assign(document.createElement("div"), { textContent: line })));
  tip.hidden = false;
  const below = event.clientY + 16;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${below + tip.offsetHeight > innerHeight ? event.clientY - tip.offsetHeight - 8 : below}px`;
}

export function hideTip(): void {
  if (tip) tip.hidden = true;
}
