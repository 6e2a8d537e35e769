/** A short message that a page shows for a moment after an action, such as "Copied". */
import { useEffect, useState } from "preact/hooks";

const SHOWN_MS = 2500;

/** Gives the text to draw, and a function that shows a new one. */
export function useStatus(): [string | undefined, (text: string) => void] {
  // An object, so that showing the same text again restarts the timer.
  const [status, setStatus] = useState<{ text: string }>();
  useEffect(() => {
    const timer = status && setTimeout(() => setStatus(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [status]);
  return [status?.text, (text) => setStatus({ text })];
}
