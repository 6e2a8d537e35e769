/** The side panel's page. */
import type { PanelState, View } from "../../src/vscode/panel/messages";
import { resetCharts } from "../charts";
import { element, onThemeChange } from "../dom";
import { bestTab } from "./best";
import { compareTab } from "./compare";
import { foot, header, progress, refusal, sets, tabs, warning, welcome } from "./frame";
import { drawParts, forgetParts, type Parts } from "./parts";
import { connect, store } from "./store";
import { sweepTab } from "./sweep";

const SAID_MS = 2500;

const main = document.querySelector("main")!;
const status = Object.assign(element("p", "said"), { role: "status" });
let silence: number | undefined;

function page(state: PanelState, view: View): Parts {
  const { origin, answer, reason } = view;
  const refused = view.refusal !== undefined && refusal(view.refusal);
  if (origin === undefined) return [refused, welcome()];
  const lead = answer ? "Out of date." : "This query cannot be predicted:";
  const top = [refused, header(view), reason !== undefined && warning("reason", lead, reason)];
  if (!answer) return [...top, ...progress(view, undefined)];

  // Until the answer for a newly chosen tab comes, the last one serves for its menus alone.
  const current = answer.tab === state.tab ? answer : undefined;
  const studied = current && "study" in current ? current : undefined;
  const study = studied?.study;
  const bodies = {
    compare: () => (current ? compareTab(current, study?.kind === "comparison" ? study.rows : [], state) : []),
    sweep: () => sweepTab(answer.menus, study?.kind === "sweep" ? study : undefined, state),
    best: () => bestTab(study?.kind === "best" ? study : undefined),
  };
  return [
    ...top,
    tabs(state.tab),
    state.tab !== "best" && sets(answer, state),
    ...bodies[state.tab](),
    current && "problem" in current && warning("problem", "Cannot be run:", current.problem),
    ...(studied && (study?.kind !== "best" || study.verdict !== undefined) ? foot(studied) : []),
    ...progress(view, studied),
  ];
}

function draw(): void {
  const { state, view } = store;
  if (!state || !view) return;
  const { answer, reason, activity, isStale = false } = view;
  main.classList.toggle("stale", isStale || (answer !== undefined && reason !== undefined));
  main.ariaBusy = String(activity === "working");
  drawParts(main, page(state, view));
}

function say(text: string): void {
  status.textContent = text;
  clearTimeout(silence);
  silence = window.setTimeout(() => (status.textContent = ""), SAID_MS);
}

document.body.append(status);
resetCharts();
onThemeChange(() => {
  resetCharts();
  forgetParts();
  draw();
});
connect(draw, say);
