/** The page is a list of parts. Results stream in, so a part is rebuilt only when what it shows has changed. */
import { dropDetachedCharts } from "../charts";
import { element } from "../dom";
import { look, store } from "./store";

export interface Part {
  id: string;
  /** All that `build` depends on. */
  inputs: unknown;
  build: () => HTMLElement;
}

export type Parts = (Part | false | undefined)[];

let built = new Map<string, { inputs: string; node: HTMLElement }>();

export function part(id: string, inputs: unknown, build: () => HTMLElement): Part {
  return { id, inputs, build };
}

export function forgetParts(): void {
  built.clear();
}

/** A part that stays is not moved, so it keeps its focus, its open list and its half-typed text. */
export function drawParts(parent: HTMLElement, parts: Parts): void {
  const focused = document.hasFocus() ? document.activeElement?.id : undefined;
  built = new Map(
    parts.flatMap((each) => {
      if (!each) return [];
      const [old, inputs] = [built.get(each.id), JSON.stringify([each.inputs])];
      return [[each.id, old?.inputs === inputs ? old : { inputs, node: each.build() }]];
    }),
  );
  const nodes: Element[] = [...built.values()].map(({ node }) => node);
  for (const child of [...parent.children]) if (!nodes.includes(child)) child.remove();
  for (const [at, node] of nodes.entries()) {
    if (parent.children[at] !== node) parent.insertBefore(node, parent.children[at] ?? null);
  }
  dropDetachedCharts();

  const wanted = document.getElementById(store.wanted ?? "");
  if (wanted) store.wanted = undefined;
  if (wanted) wanted.focus();
  else if (focused && document.activeElement?.id !== focused)
    document.getElementById(focused)?.focus({ preventScroll: true });
}

/** A disclosure that stays open when it is rebuilt. Its content is built only while it is open. */
export function details(id: string, summary: string, inputs: unknown, content: () => Node[]): Part {
  const open = store.looks.openDetails.includes(id);
  return part(id, [summary, open && inputs], () => {
    const label = Object.assign(element("summary", "", summary), { id: `${id}-summary` });
    label.addEventListener("click", (event) => {
      event.preventDefault();
      const others = store.looks.openDetails.filter((each) => each !== id);
      look({ openDetails: open ? others : [...others, id] });
    });
    return Object.assign(element("details", "", label, ...(open ? content() : [])), { open });
  });
}
