import { TraceReader } from "./reader";
import type { Run } from "./run";

/** How long reading goes on between showings. It grows, because a large run is slow to draw. */
const FIRST_SLICE_MS = 150;
const LAST_SLICE_MS = 1000;
const PIECE_LENGTH = 1 << 20;

export function* piecesOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; at += PIECE_LENGTH) yield text.slice(at, at + PIECE_LENGTH);
}

export async function* textOf(bytes: ReadableStream<BufferSource>): AsyncGenerator<string> {
  const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

/** Reads a trace, calling `show` now and then as it grows and once more when it is complete. */
export async function loadTrace(
  pieces: AsyncIterable<string> | Iterable<string>,
  show: (run: Run) => void,
): Promise<Run> {
  const reader = new TraceReader();
  let slice = FIRST_SLICE_MS;
  let shown = performance.now();
  for await (const piece of pieces) {
    reader.push(piece);
    if (reader.run && performance.now() - shown > slice) {
      show(reader.run);
      await new Promise((resume) => setTimeout(resume));
      shown = performance.now();
      slice = Math.min(2 * slice, LAST_SLICE_MS);
    }
  }
  const run = reader.finish();
  show(run);
  return run;
}
