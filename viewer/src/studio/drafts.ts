import type { Stored } from "./api";

/** Unsaved text, kept in the browser with the version of the file that it started from. */
export class Drafts {
  constructor(private readonly folder: string) {}

  get(path: string): Stored | null {
    return JSON.parse(localStorage.getItem(this.key(path)) ?? "null") as Stored | null;
  }

  /** Tells whether the browser had room for it. */
  set(path: string, draft: Stored | null): boolean {
    try {
      if (draft) localStorage.setItem(this.key(path), JSON.stringify(draft));
      else localStorage.removeItem(this.key(path));
      return true;
    } catch {
      return false;
    }
  }

  /** The paths that have drafts, including those of files that were never saved. */
  paths(): string[] {
    const prefix = this.key("");
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix))
      .map((key) => key.slice(prefix.length));
  }

  private key(path: string): string {
    return `saltus draft ${this.folder}\n${path}`;
  }
}
