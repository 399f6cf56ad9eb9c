import { acceptCompletion, autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { linter, lintKeymap, type Diagnostic as Underline } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { el } from "../ui/dom";
import { messageOf } from "../ui/text";
import { Job, type Diagnostic, type Model } from "./api";
import { complete } from "./completion";
import { acumen, highlightStyle } from "./language";
import { offsetOf, underline } from "./underline";

const CHECK_DELAY_MS = 300;

const BASICS: Extension = [
  lineNumbers(),
  history(),
  drawSelection(),
  highlightActiveLine(),
  bracketMatching(),
  closeBrackets(),
  EditorView.contentAttributes.of({ "aria-label": "Model" }),
  acumen,
  syntaxHighlighting(highlightStyle),
  autocompletion({ override: [complete], icons: false }),
  keymap.of([
    // Ctrl-Enter runs the model; by default it would also insert a line.
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
  ]),
];

/** The text editor, over the list of what the simulator finds wrong in it. */
export class Editor {
  private readonly view = new EditorView();
  private readonly problems = el("div", {
    className: "problems",
    role: "log",
    ariaLabel: "Problems",
  });
  readonly element = el("div", "editor", this.view.dom, this.problems);
  private checking: Job | null = null;

  constructor(private readonly onEdit: () => void) {}

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Starts on another file, with a fresh undo history. */
  open({ path, text }: Model): void {
    const extensions = [
      keymap.of(closeBracketsKeymap),
      BASICS,
      linter(() => this.check(path), { delay: CHECK_DELAY_MS }),
      EditorView.updateListener.of((update) => update.docChanged && this.onEdit()),
    ];
    this.checking?.stop();
    this.problems.replaceChildren();
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.view.scrollDOM.scrollTop = 0;
  }

  /** Replaces the text in a step that can be undone. */
  replace(text: string): void {
    const { doc, selection } = this.view.state;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: Math.min(selection.main.head, text.length) },
    });
  }

  revealLine(line: number): void {
    this.reveal(offsetOf(this.view.state.doc, line, 1));
  }

  private reveal(offset: number): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.view.dispatch({ selection: { anchor }, effects });
  }

  private async check(path: string): Promise<Underline[]> {
    const { doc } = this.view.state;
    this.checking?.stop();
    const job = (this.checking = new Job("check", { path, text: doc.toString() }));
    const underlines = await job.answer<{ diagnostics: Diagnostic[] }>().then(
      ({ diagnostics }) => diagnostics.map((diagnostic) => underline(diagnostic, path, doc)),
      (error: unknown): Underline[] => [
        { from: 0, to: 0, severity: "warning", message: `Not checked: ${messageOf(error)}` },
      ],
    );
    if (job.stopped) return [];
    const row = ({ from, severity, message }: Underline) => {
      const onclick = () => {
        this.reveal(from);
        this.view.focus();
      };
      const line = el("b", {}, `Line ${doc.lineAt(from).number}`);
      return el("button", { className: `problem ${severity}`, onclick }, line, message);
    };
    this.problems.replaceChildren(...underlines.map(row));
    return underlines;
  }
}
