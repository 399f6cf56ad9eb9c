import type { Run } from "../trace/run";
import { formatValue, stem } from "./text";

/** Names each run by what sets it apart: its model, its method or its parameters. */
export function labelRuns(runs: readonly Run[]): void {
  const traits = runs.map(({ header }) => [
    stem(header.model),
    header.method ?? "",
    ...(header.parameters ?? []).map(({ name, value }) => `${name} = ${formatValue(value)}`),
  ]);
  const sameModel = traits.every(([model]) => model === traits[0]![0]);
  const labels = traits.map((own) => {
    const telling = own.filter((trait) => !traits.every((other) => other.includes(trait)));
    return telling.slice(0, sameModel ? 2 : 1).join(", ") || own[0]!;
  });
  runs.forEach((run, index) => {
    const label = labels[index]!;
    const twins = labels.filter((other) => other === label).length > 1;
    run.label = twins ? `${label} (${index + 1})` : label;
  });
}
