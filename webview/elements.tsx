/** The components that both pages use. */
import { createContext, type ComponentChild, type ComponentChildren, type JSX } from "preact";
import { useContext } from "preact/hooks";

export interface Parent {
  children?: ComponentChildren;
}

export function Note({ children }: Parent): JSX.Element {
  return <p class="note">{children}</p>;
}

export function Warning({ lead, role, children }: { lead: string; role?: "alert" } & Parent): JSX.Element {
  return (
    <p class="warning" role={role}>
      <strong>{lead}</strong> {children}
    </p>
  );
}

/** A button that looks like a link. */
export function Link(props: { id?: string; title?: string; onClick: () => void } & Parent): JSX.Element {
  return <button class="link" {...props} />;
}

export interface Row {
  /** The first cell heads the row. */
  cells: ComponentChild[];
  class?: string;
}

export function Table({ label, headings, rows }: { label: string; headings: string[]; rows: Row[] }): JSX.Element {
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th scope="col">{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ cells: [first, ...rest], class: className }) => (
          <tr class={className}>
            <th scope="row">{first}</th>
            {rest.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A box that the keyboard can scroll. */
export function Scroller({ label, children }: { label: string } & Parent): JSX.Element {
  return (
    <div class="scroller" tabIndex={0} role="group" aria-label={label}>
      {children}
    </div>
  );
}

/** The ids of the open disclosures. The page saves them, so that they are open again after it was hidden. */
export const OpenDisclosures = createContext<{ ids: string[]; save: (ids: string[]) => void }>({
  ids: [],
  save: () => undefined,
});

/** The content is drawn only while it is open: a chart's table can have thousands of rows. */
export function Disclosure({ id, summary, children }: { id: string; summary: string } & Parent): JSX.Element {
  const { ids, save } = useContext(OpenDisclosures);
  const isOpen = ids.includes(id);
  const toggle = (event: Event): void => {
    event.preventDefault();
    save(isOpen ? ids.filter((each) => each !== id) : [...ids, id]);
  };
  return (
    <details id={id} open={isOpen}>
      <summary onClick={toggle}>{summary}</summary>
      {isOpen && children}
    </details>
  );
}
