import { el } from "../ui/dom";

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  // There is no event for the end of a download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
