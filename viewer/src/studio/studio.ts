import { FolderOpen, PanelLeft, Save, Undo2 } from "lucide";
import { download } from "../export/download";
import { offlinePage } from "../export/page";
import { showDialog } from "../ui/dialog";
import { button, el, iconButton, toggleButton } from "../ui/dom";
import type { MenuItem } from "../ui/menu";
import { split } from "../ui/split";
import { baseName, messageOf, stem } from "../ui/text";
import { Viewer } from "../viewer";
import { BUILTIN, describeWorkspace, saveFile, viewerPage, type Workspace } from "./api";
import { RunControls } from "./controls";
import { askPath, OpenDocument } from "./document";
import { Drafts } from "./drafts";
import { Library } from "./library";
import { PolesPanel } from "./poles";
import starter from "./starter.acm?raw";
import "../styles/studio.css";

const WELCOME = `${BUILTIN}models/control/inverted_pendulum.acm`;

/** Lets `work` go on, and tells the user if it fails. */
export function attempt(failure: string, work: Promise<unknown>): void {
  work.catch((error: unknown) => showDialog(failure, messageOf(error)));
}

/** The editor and the viewer, side by side. */
export class Studio {
  private readonly viewer = new Viewer({
    placeholder: el("div", {}, el("h2", {}, "No run yet"), "Press Ctrl-Enter to run the model."),
    exports: () => this.exportItems(),
    shortcuts: [
      { label: "Ctrl-Enter", description: "Run" },
      { label: "Ctrl-S", description: "Save" },
      { label: "Ctrl-Space", description: "Complete a name" },
    ],
  });
  private readonly controls = new RunControls(this.viewer.session, () => this.file.model);
  private readonly library = new Library({
    open: (path) => attempt("Cannot open the file", this.open(path)),
    create: () => attempt("Cannot make the file", this.create()),
  });
  private readonly name = el("h2");
  private readonly revert = iconButton(Undo2, "Discard the edits", () => this.file.revert());
  private readonly drafts: Drafts;
  private readonly file: OpenDocument;

  constructor(private workspace: Workspace) {
    this.drafts = new Drafts(workspace.folder);
    this.file = new OpenDocument(this.drafts, () => this.showName());
    const { session, tabs } = this.viewer;
    const { origins } = this.controls.runner;
    tabs.add(new PolesPanel(session, (run) => origins.get(run)?.request));
    this.layOut();
    this.bindKeys();
    let revealed = session.event;
    session.on(["selection"], () => {
      const { lead, event } = session;
      const here = lead && origins.get(lead)?.request.path === this.file.path;
      if (here && event?.line && !event.source && event !== revealed) {
        this.file.editor.revealLine(event.line);
      }
      revealed = event;
    });
  }

  /** Opens the file from before a reload, or the one named at launch, or asks for one. */
  async start(): Promise<void> {
    const { first, files } = this.workspace;
    const chosen = new URLSearchParams(location.hash.slice(1)).get("file") ?? first;
    await this.open(chosen || (files[0] ?? WELCOME));
    if (!chosen && files.length !== 1) this.library.element.showPopover();
  }

  private async open(path: string): Promise<void> {
    await this.file.open(path);
    this.controls.clear();
    if (/\bMain\s*\(/.test(this.file.model.text)) this.controls.run();
  }

  private async create(): Promise<void> {
    const path = await askPath("New model", "untitled.acm");
    if (!path) return;
    await saveFile({ path, text: starter, version: "" });
    await this.open(path);
  }

  private save(): void {
    attempt("Cannot save", this.file.save());
  }

  private async listModels(): Promise<void> {
    const show = () => this.library.show(this.workspace, this.file.path, this.drafts.paths());
    show();
    const before = JSON.stringify(this.workspace);
    this.workspace = await describeWorkspace();
    if (JSON.stringify(this.workspace) !== before) show();
  }

  private showName(): void {
    const { path, edited } = this.file;
    const bundled = path.startsWith(BUILTIN);
    const state = edited ? "unsaved" : bundled ? "example" : "";
    this.name.replaceChildren(bundled ? baseName(path) : path, el("small", "muted", state));
    this.revert.hidden = !edited;
    document.title = `${edited ? "• " : ""}${baseName(path)} – Saltus Studio`;
    const hash = `#${new URLSearchParams({ file: path }).toString()}`;
    if (location.hash !== hash) history.replaceState(null, "", hash);
  }

  private exportItems(): MenuItem[] {
    const { runs, lead } = this.viewer.session;
    const name = stem(lead?.header.model ?? "");
    const traces = () => runs.map((run) => this.controls.runner.origins.get(run)!.trace.join(""));
    const savePage = async () =>
      download(`${name}.html`, new Blob([offlinePage(await viewerPage(), traces())]));
    return [
      { label: "Offline page (HTML)", action: () => attempt("Cannot export", savePage()) },
      { label: "Trace", action: () => download(`${name}.jsonl`, new Blob(traces().slice(0, 1))) },
    ].map((item) => ({ ...item, disabled: !lead }));
  }

  private layOut(): void {
    const { viewer, controls, library, file } = this;
    const models = button("Models", () => {}, FolderOpen);
    models.popoverTargetElement = library.element;
    library.element.addEventListener("beforetoggle", ({ newState }) => {
      if (newState === "open") attempt("Cannot list the files", this.listModels());
    });
    const text = el(
      "section",
      "text",
      el(
        "header",
        {},
        this.name,
        this.revert,
        iconButton(Save, "Save", () => this.save()),
      ),
      file.notice,
      file.editor.element,
      controls.messages,
    );
    const bench = split("bench", text, controls.sliders.element);
    const fold = toggleButton(PanelLeft, "Editor", true, (shown) => (bench.hidden = !shown));
    document.body.replaceChildren(
      viewer.header(fold, models, ...controls.buttons),
      controls.progress,
      split("studio", bench, viewer.element),
      library.element,
    );
  }

  private bindKeys(): void {
    addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog")) return;
      if (event.key === "Enter") this.controls.run();
      else if (event.key === "s") this.save();
      else return;
      event.preventDefault();
    });
  }
}
