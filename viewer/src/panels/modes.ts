import type { Session } from "../session";
import type { ModeEdge, Scalar } from "../trace/format";
import { objectName, type Run, type RunObject } from "../trace/run";
import { el } from "../ui/dom";
import type { Panel } from "../ui/tabs";
import { drawDiagram, type Diagram } from "./diagram";
import { excerpt } from "./excerpt";

function isState(state: string, value: Scalar | null): boolean {
  return typeof value === "number" ? Number(state) === value : state === String(value);
}

/** The mode diagrams of the selected object, with its current modes lit. */
export class ModesPanel implements Panel {
  readonly title = "Modes";
  readonly element = el("div", "panel modes");
  private readonly guardSource = el("div");
  private shown: RunObject | undefined | null = null;
  private diagrams: (Diagram & { variable: string | null })[] = [];

  constructor(private readonly session: Session) {}

  update(): void {
    const { lead, cursor } = this.session;
    if (!lead) return;
    const object = this.subject(lead);
    if (object !== this.shown) this.draw(lead, object);
    for (const { variable, states } of this.diagrams) {
      const signal = object?.signals.find(({ field }) => field === variable);
      const value = signal?.valueAt({ frame: cursor.moment(lead).frame, blend: 0 }) ?? null;
      for (const [state, node] of states) {
        node.classList.toggle("current", variable === null || isState(state, value));
      }
    }
  }

  /** With nothing selected, the first object of the class that has the most edges. */
  private subject(run: Run): RunObject | undefined {
    const [richest] = run.header.modes?.toSorted((a, b) => b.edges.length - a.edges.length) ?? [];
    const selected = run.objects.get(this.session.object ?? "");
    return selected ?? [...run.objects.values()].find((object) => object.class === richest?.class);
  }

  private draw(run: Run, object: RunObject | undefined): void {
    this.shown = object;
    const showGuard = ({ source, line }: ModeEdge) => {
      const file = run.header.sources?.[source];
      this.guardSource.replaceChildren(file ? excerpt(file, line, 1) : "");
    };
    this.guardSource.replaceChildren();
    this.diagrams = (object ? run.modeGraphs(object) : []).map((graph) => ({
      ...drawDiagram(graph, showGuard),
      variable: graph.variable,
    }));
    const name = object ? objectName(object) : "This model";
    const sections = this.diagrams.flatMap(({ variable, element }) => [
      el("h3", {}, variable === null ? name : `${name}.${variable}`),
      el("div", "diagram-frame", element),
    ]);
    const none = el("p", "hint", `${name} has no modes or guarded jumps.`);
    this.element.replaceChildren(...(sections.length > 0 ? sections : [none]), this.guardSource);
  }
}
