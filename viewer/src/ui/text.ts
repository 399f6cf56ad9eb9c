import { decode, type Value } from "../trace/format";

export function formatNumber(value: number, digits = 5): string {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) {
    return Number(value.toPrecision(digits)).toExponential().replace("e+", "e");
  }
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function formatValue(value: Value): string {
  if (value === null) return "–";
  if (Array.isArray(value)) return `(${value.map(formatValue).join(", ")})`;
  if (typeof value === "object") return Object.values(value).map(formatValue).join(" ");
  const scalar = decode(value);
  return typeof scalar === "number" ? formatNumber(scalar) : String(scalar);
}

export function baseName(path: string): string {
  return path.slice(path.search(/[^/\\]*$/));
}

/** The name of a file without its folder and extension. */
export function stem(path: string): string {
  return baseName(path).replace(/\.[^.]*$/, "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
