import { HighlightStyle, StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { CONSTANTS, FUNCTIONS, KEYWORDS, SHAPES, SPECIAL_NAMES, type Dialect } from "./words";

interface State {
  /** Set by the first `model` or `class`, since each dialect has keywords of its own. */
  dialect: Dialect | null;
  inComment: boolean;
  /** Whether the next name is that of a class. */
  classNext: boolean;
}

const NAME = /^[\p{L}_][\p{L}\p{N}_]*'*/u;
const NUMBER = /^(\d+(\.(?!\.)\d*)?|\.\d+)([eE][+-]?\d+)?/;

function wordToken(word: string, stream: StringStream, state: State): string {
  if (word === "model" || word === "class") state.dialect ??= word;
  const namesClass = state.classNext;
  state.classNext = word === state.dialect || word === "create";
  if (KEYWORDS[state.dialect ?? "model"].includes(word)) return "keyword";
  if (namesClass || SHAPES.includes(word)) return "typeName";
  if (CONSTANTS.includes(word)) return "atom";
  if (SPECIAL_NAMES.includes(word)) return "variableName.special";
  const called = stream.match(/^\s*\(/, false);
  return called && FUNCTIONS.includes(word) ? "variableName.standard" : "variableName";
}

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^"[^"]*"?/)) return "string";
  if (stream.match(/^#\w+/)) return "keyword";
  if (stream.match(NUMBER)) return "number";
  if (stream.match(NAME)) return wordToken(stream.current(), stream, state);
  if (stream.match(/^(:=|\+\s*=(?!=))/)) return "operator.special";
  if (!stream.match("..")) stream.next();
  return null;
}

export const acumen = StreamLanguage.define<State>({
  name: "acumen",
  startState: () => ({ dialect: null, inComment: false, classNext: false }),
  token,
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    // A prime is a derivative, never a quote.
    closeBrackets: { brackets: ["(", "[", '"'] },
  },
});

export const highlightStyle = HighlightStyle.define([
  { tag: tags.comment, color: "var(--muted)" },
  { tag: tags.keyword, color: "var(--series-4)", fontWeight: "600" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.atom], color: "var(--warning)" },
  { tag: [tags.typeName, tags.special(tags.variableName)], color: "var(--series-5)" },
  { tag: tags.standard(tags.variableName), color: "var(--accent)" },
  // Discrete assignments stand out, because they are where the state jumps.
  { tag: tags.special(tags.operator), color: "var(--series-3)", fontWeight: "600" },
]);
