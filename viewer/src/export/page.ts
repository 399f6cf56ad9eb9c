/** Written as a pattern, so that the marker itself is in no page's script. */
const MARKER = /<!-{2}SALTUS_TRACES-{2}>/;

export const TRACE_TYPE = "application/x-saltus-trace";

/** Puts traces into the viewer's page, as `saltus run --html` does. */
export function offlinePage(viewer: string, traces: readonly string[]): string {
  // In JSON a "<" can only be inside a string, where the escape means the same.
  const scripts = traces.map(
    (trace) => `<script type="${TRACE_TYPE}">${trace.replaceAll("<", "\\u003c")}</script>`,
  );
  return viewer.replace(MARKER, () => scripts.join("\n"));
}
