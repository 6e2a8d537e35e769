/** The page's building blocks. Strings become text nodes, never markup. */

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  const node = element("section", "card", element("h2", "", title), ...children);
  return Object.assign(node, { id, ariaLabel: title });
}

export function note(text: string): HTMLElement {
  return element("p", "note", text);
}

export interface Figure {
  label: string;
  value: string;
  detail?: string;
}

export function figures(className: string, items: Figure[]): HTMLElement {
  const figure = ({ label, value, detail }: Figure): HTMLElement =>
    element("div", "", element("dt", "", label), element("dd", "", value, detail && element("small", "", detail)));
  return element("dl", `figures ${className}`, ...items.map(figure));
}

export interface Row {
  /** The first cell heads the row. */
  cells: Child[];
  className?: string;
}

export function table(label: string, headings: string[], rows: Row[]): HTMLElement {
  const header = (scope: string, child: Child): HTMLElement => Object.assign(element("th", "", child), { scope });
  const row = ({ cells: [first, ...rest], className = "" }: Row): HTMLElement =>
    element("tr", className, header("row", first), ...rest.map((cell) => element("td", "", cell)));
  const head = element("thead", "", element("tr", "", ...headings.map((heading) => header("col", heading))));
  return Object.assign(element("table", "", head, element("tbody", "", ...rows.map(row))), { ariaLabel: label });
}

/** A box that the keyboard can scroll. */
export function scroller(label: string, child: Node): HTMLElement {
  return Object.assign(element("div", "scroller", child), { tabIndex: 0, role: "group", ariaLabel: label });
}

/** The content is built when it is first opened: a chart's table can have thousands of rows. */
export function disclosure(id: string, summary: string, content: () => Node): HTMLElement {
  const details = Object.assign(element("details", "", element("summary", "", summary)), { id });
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/** A bar that repeats the number beside it, so screen readers skip it. */
export function meter(share: number): HTMLElement {
  const fill = element("span", "");
  fill.style.width = `${100 * share}%`;
  return Object.assign(element("span", "meter", fill), { ariaHidden: "true" });
}

/** VS Code applies a theme by rewriting the variables in the root's style attribute. */
export function onThemeChange(listener: () => void): void {
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["style"] });
}
