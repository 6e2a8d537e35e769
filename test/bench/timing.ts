export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function elapsedMs(work) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export async function medianMs(work, rounds = 5) {
  const times = [];
  for (let round = 0; round < rounds; round++) times.push(await elapsedMs(() => work(round)));
  return median(times);
}

/** One line: what was measured, the figure, and whether it is within its budget. */
export function show(label, figure, unit, budget = Infinity) {
  const verdict = budget === Infinity ? "" : `${figure <= budget ? "within" : "OVER"} ${budget}`;
  console.log(`${label.padEnd(78)}${String(Number(figure.toPrecision(3))).padStart(8)} ${unit.padEnd(3)} ${verdict}`);
}
