import { showDialog } from "../ui/dialog";
import { button, el } from "../ui/dom";
import { baseName } from "../ui/text";
import { BUILTIN, readFile, Refusal, saveFile, type Model, type Stored } from "./api";
import type { Drafts } from "./drafts";
import { Editor } from "./editor";

const POLL_MS = 2000;
const NO_FILE: Stored = { text: "", version: "" };

async function readOrNone(path: string): Promise<Stored> {
  try {
    return await readFile(path);
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return NO_FILE;
    throw error;
  }
}

/** Asks for the name of a file to make. Null if the user thinks better of it. */
export async function askPath(title: string, suggestion: string): Promise<string | null> {
  const name = el("input", { type: "text", value: suggestion, spellcheck: false });
  const body = el("label", "field", "Name, within the studio's folder", name);
  const answer = await showDialog(title, body, ["Save", "Cancel"]).answer;
  const path = name.value.trim();
  if (answer !== "Save" || !path) return null;
  return /\.acm$/i.test(path) ? path : `${path}.acm`;
}

/** The file in the editor, kept in step with its draft and with the disk. */
export class OpenDocument {
  path = "";
  readonly editor = new Editor(() => this.keepDraft());
  readonly notice = el("div", {
    className: "notice warning conflict",
    role: "alert",
    hidden: true,
  });
  /** The file as it was when the edits began. */
  private base = NO_FILE;
  /** The file as it is now, if that differs from `base` while there are edits. */
  private rival: Stored | null = null;
  private draftKept = true;
  /** Work on the file goes one step at a time, so that a poll never sees half a save. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly drafts: Drafts,
    private readonly onChange: () => void,
  ) {
    this.notice.append(
      el("span", {}, "This file has changed on disk."),
      button("Load it", () => this.settle(true)),
      button("Keep mine", () => this.settle(false)),
    );
    // A server that is down is reported by whatever the user does next.
    const poll = () => void this.inTurn(() => this.compareWithDisk()).catch(() => {});
    setInterval(poll, POLL_MS);
    addEventListener("focus", poll);
    addEventListener("beforeunload", (event) => this.draftKept || event.preventDefault());
  }

  get model(): Model {
    return { path: this.path, text: this.editor.text };
  }

  get edited(): boolean {
    return this.editor.text !== this.base.text;
  }

  open(path: string): Promise<void> {
    return this.inTurn(async () => {
      const stored = await readOrNone(path);
      const draft = this.drafts.get(path);
      this.path = path;
      this.editor.open({ path, text: (draft ?? stored).text });
      const overtaken = draft && draft.version !== stored.version && draft.text !== stored.text;
      this.base = overtaken && stored !== NO_FILE ? { ...stored, version: draft.version } : stored;
      this.setRival(this.base === stored ? null : stored);
    });
  }

  /** A bundled example cannot change, so it is saved as a new file. */
  async save(): Promise<void> {
    if (this.path.startsWith(BUILTIN)) return this.saveCopy();
    return this.inTurn(async () => {
      const file = { ...this.model, version: this.base.version };
      try {
        this.base = { text: file.text, ...(await saveFile(file)) };
        this.setRival(null);
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 409)) throw error;
        this.setRival(await readOrNone(this.path));
      }
    });
  }

  /** Goes back to the saved text, in a step that can be undone. */
  revert(): void {
    this.editor.replace(this.base.text);
  }

  private async saveCopy(): Promise<void> {
    const { path: example, text } = this.model;
    const path = await askPath("Save a copy", baseName(example));
    if (!path) return;
    await saveFile({ path, text, version: "" });
    this.drafts.set(example, null);
    await this.open(path);
  }

  private inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => {});
    return result;
  }

  private async compareWithDisk(): Promise<void> {
    if (!this.path || this.path.startsWith(BUILTIN)) return;
    const stored = await readOrNone(this.path);
    if (stored.version === (this.rival ?? this.base).version) return;
    // The text of a deleted file stays, as unsaved edits.
    const deleted = stored === NO_FILE;
    const edited = this.edited;
    this.setRival(stored);
    if (deleted || !edited) this.settle(!deleted);
  }

  private settle(takeTheirs: boolean): void {
    this.base = this.rival ?? this.base;
    if (takeTheirs) this.revert();
    this.setRival(null);
  }

  private setRival(rival: Stored | null): void {
    this.rival = rival;
    this.notice.hidden = !rival;
    this.keepDraft();
  }

  private keepDraft(): void {
    const draft = this.edited ? { text: this.editor.text, version: this.base.version } : null;
    this.draftKept = this.drafts.set(this.path, draft);
    this.onChange();
  }
}
