// The stand-alone viewer: it plays the traces inside its page, and those given to it.
import { FolderOpen, Layers } from "lucide";
import { TRACE_TYPE } from "./export/page";
import { SourcePanel } from "./panels/source";
import { loadTrace, piecesOf, textOf } from "./trace/load";
import type { Run } from "./trace/run";
import { showDialog } from "./ui/dialog";
import { button, el } from "./ui/dom";
import { labelRuns } from "./ui/run-labels";
import { baseName, messageOf } from "./ui/text";
import { Viewer } from "./viewer";

interface Input {
  name: string;
  pieces: AsyncIterable<string> | Iterable<string>;
}

const title = el("h1");
const placeholder = el(
  "div",
  {},
  el("h2", {}, "Drop a trace here"),
  el("p", {}, "Make one with ", el("code", {}, "saltus run MODEL --trace FILE"), "."),
  el("p", {}, "Drop several to compare them."),
  button("Choose a file", () => chooseFiles(false), FolderOpen),
);
const viewer = new Viewer({ placeholder });
const { session } = viewer;

/** Loads the inputs in place of the runs on show, or with `compare` beside them. */
async function open(inputs: Input[], compare: boolean): Promise<void> {
  // Nothing is replaced until an input turns out to be a trace.
  let replace = !compare;
  for (const { name, pieces } of inputs) {
    let added = false;
    const show = (run: Run) => {
      if (replace) session.reset();
      const runs = added ? session.runs : [...session.runs, run];
      labelRuns(runs);
      session.show(runs);
      if (replace) session.setPlaying(!matchMedia("(prefers-reduced-motion)").matches);
      replace = false;
      added = true;
    };
    try {
      await loadTrace(pieces, show);
    } catch (error) {
      showDialog(`Cannot open ${name}`, messageOf(error));
    }
  }
}

function openFiles(files: FileList | null | undefined, compare: boolean): void {
  const inputs = [...(files ?? [])].map((file) => ({
    name: file.name,
    pieces: textOf(file.stream()),
  }));
  void open(inputs, compare);
}

function chooseFiles(compare: boolean): void {
  const input = el("input", { type: "file", multiple: true });
  input.onchange = () => openFiles(input.files, compare);
  input.click();
}

async function start(): Promise<void> {
  const traces = [...document.querySelectorAll(`script[type="${TRACE_TYPE}"]`)];
  const bar = viewer.header(
    button("Open", () => chooseFiles(false), FolderOpen),
    button("Compare", () => chooseFiles(true), Layers),
    title,
  );
  viewer.tabs.add(new SourcePanel(session));
  document.body.replaceChildren(bar, viewer.element);
  session.on(["data"], () => {
    const header = session.lead?.header;
    const model = baseName(header?.model ?? "");
    title.replaceChildren(model, el("small", {}, header?.method ?? ""));
    document.title = model ? `${model} – Saltus` : "Saltus";
  });
  // Reading checks only what it needs, so a hand-made trace can still fail while it is drawn.
  addEventListener("error", ({ error }) => {
    if (!error || document.querySelector("dialog")) return;
    session.setPlaying(false);
    showDialog("Part of this trace cannot be shown", messageOf(error));
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFiles(event.dataTransfer?.files, event.shiftKey);
  });
  const name = "the trace in this page";
  placeholder.hidden = true;
  await open(
    traces.map((script) => ({ name, pieces: piecesOf(script.textContent) })),
    false,
  );
  requestAnimationFrame(() => (placeholder.hidden = false));
}

addEventListener("DOMContentLoaded", () => void start());
