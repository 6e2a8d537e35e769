/** The report's page. It draws each report that the extension sends, and remembers how far the reader has scrolled. */
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Action, ToPage } from "../../src/vscode/report/messages";
import { Note, OpenDisclosures } from "../elements";
import { mount, onMessage, type Host } from "../host";
import { AdviceSection } from "./advice";
import { Answer } from "./answer";
import { Assumptions } from "./assumptions";
import { Header } from "./header";
import { HeapMap } from "./heap-map";
import { Buffers, Device, Timings } from "./io";
import { MeasuredRun } from "./measured";
import { Plan } from "./plan";
import { Timeline } from "./timeline";
import { WritesAndLocks } from "./writes";

interface Saved {
  scroll?: { reportId: number; y: number };
  openIds?: string[];
}

function Page({ host, report, reportId }: { host: Host<Action, Saved> } & ToPage): JSX.Element {
  const [openIds, setOpenIds] = useState(host.getState()?.openIds ?? []);
  const save = (change: Saved): void => host.setState({ ...host.getState(), ...change });
  const saveOpenIds = (ids: string[]): void => {
    setOpenIds(ids);
    save({ openIds: ids });
  };
  const send = (action: Action): void => host.postMessage(action);

  useLayoutEffect(() => {
    const { scroll } = host.getState() ?? {};
    // A page that has just been shown again has no size until its first frame.
    requestAnimationFrame(() => scrollTo(0, scroll?.reportId === reportId ? scroll.y : 0));
    const saveScroll = (): void => save({ scroll: { reportId, y: scrollY } });
    addEventListener("scrollend", saveScroll);
    return () => removeEventListener("scrollend", saveScroll);
  }, [reportId]);

  const { prediction, measured, outdated } = report;
  return (
    <OpenDisclosures.Provider value={{ ids: openIds, save: saveOpenIds }}>
      <main class={outdated === undefined ? "" : "outdated"}>
        <Header report={report} send={send} />
        <Answer report={report} send={send} />
        {measured && <MeasuredRun {...measured} />}
        <AdviceSection report={report} send={send} />
        {prediction.writes && <WritesAndLocks {...prediction.writes} />}
        <Plan {...prediction} />
        <div class="pair">
          <Buffers {...prediction} />
          <Timings {...prediction} />
        </div>
        <Timeline {...prediction} />
        <HeapMap {...prediction} />
        <Device {...prediction} />
        <Assumptions {...report} />
        <footer>
          <Note>Every figure here is simulated by Scanlens. No query was run.</Note>
        </footer>
      </main>
    </OpenDisclosures.Provider>
  );
}

const host = acquireVsCodeApi<Action, Saved>();
onMessage((message: ToPage) => mount(<Page host={host} {...message} />));
host.postMessage({ kind: "ready" });
