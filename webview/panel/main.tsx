/** The side panel's page. Every change to the store draws it again from the top. */
import type { JSX } from "preact";
import { useLayoutEffect, useReducer, useRef } from "preact/hooks";
import type { FromPage, Tab, ToPage, View } from "../../src/vscode/panel/messages";
import { OpenDisclosures, Warning } from "../elements";
import { mount, onMessage, type Host } from "../host";
import { useStatus } from "../status";
import { BestTab } from "./best";
import { CompareTab } from "./compare";
import { Footer, Header, Progress, ReadyMadeSets, StorageWarning, Tabs, Welcome } from "./frame";
import { Store, StoreContext, useStore, type Saved } from "./store";
import { SweepTab } from "./sweep";

function Page({ host }: { host: Host<FromPage, Saved> }): JSX.Element | undefined {
  const [, redraw] = useReducer<number, undefined>((count) => count + 1, 0);
  const [status, showStatus] = useStatus();
  const storeRef = useRef<Store>(null);
  const store = storeRef.current;

  useLayoutEffect(() => {
    onMessage((message: ToPage) => {
      // The extension answers "ready" with the state.
      if (message.kind === "state") storeRef.current ??= new Store(host, message.state, () => redraw(undefined));
      if (message.kind === "status") showStatus(message.text);
      else storeRef.current?.receive(message);
    });
    host.postMessage({ kind: "ready" });
  }, []);

  useLayoutEffect(() => {
    const control = store?.focusId && document.getElementById(store.focusId);
    if (!control) return;
    store.focusId = undefined;
    control.focus();
    if (control instanceof HTMLInputElement) control.select();
  });

  if (!store?.view) return undefined;
  const { origin, answer, reason, activity, isStale, refusal } = store.view;
  return (
    <StoreContext.Provider value={store}>
      <OpenDisclosures.Provider
        value={{ ids: store.saved.openDetails, save: (openDetails) => store.save({ openDetails }) }}
      >
        <main class={isStale || (answer && reason !== undefined) ? "stale" : ""} aria-busy={activity === "working"}>
          {refusal !== undefined && <StorageWarning text={refusal} />}
          {origin === undefined ? <Welcome /> : <QueryView {...store.view} />}
        </main>
        <p class="status" role="status">
          {status}
        </p>
      </OpenDisclosures.Provider>
    </StoreContext.Provider>
  );
}

function QueryView(view: View): JSX.Element {
  const { answer, reason } = view;
  const { tab } = useStore().state;
  // Until the answer for a newly chosen tab comes, the previous one supplies only the menus.
  const current = answer?.tab === tab ? answer : undefined;
  const studied = current && "study" in current ? current : undefined;
  const isSearching = studied?.study.kind === "best" && studied.study.verdict === undefined;
  return (
    <>
      <Header {...view} />
      {reason !== undefined && (
        <Warning role="alert" lead={answer ? "Out of date." : "This query cannot be predicted:"}>
          {reason}
        </Warning>
      )}
      {answer && <Tabs />}
      {answer && tab !== "best" && <ReadyMadeSets {...answer.menus} />}
      {answer && <TabContent tab={tab} answer={answer} />}
      {current && "problem" in current && (
        <Warning role="alert" lead="Cannot be run:">
          {current.problem}
        </Warning>
      )}
      {studied && !isSearching && <Footer {...studied} />}
      {view.activity !== "idle" && (
        <Progress isWorking={view.activity === "working"} study={view.isStale ? undefined : studied?.study} />
      )}
    </>
  );
}

function TabContent({ tab, answer }: { tab: Tab; answer: NonNullable<View["answer"]> }): JSX.Element | undefined {
  const study = "study" in answer ? answer.study : undefined;
  switch (tab) {
    case "compare":
      return answer.tab === tab ? (
        <CompareTab about={answer} rows={study?.kind === "comparison" ? study.rows : []} />
      ) : undefined;
    case "sweep":
      return <SweepTab menus={answer.menus} sweep={study?.kind === "sweep" ? study : undefined} />;
    case "best":
      return <BestTab best={study?.kind === "best" ? study : undefined} />;
  }
}

mount(<Page host={acquireVsCodeApi()} />);
