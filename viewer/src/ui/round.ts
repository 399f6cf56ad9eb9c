/** The least of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least `value`. */
export function roundUp(value: number): number {
  const power = Math.floor(Math.log10(value));
  return [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`)).find((step) => step >= value)!;
}
