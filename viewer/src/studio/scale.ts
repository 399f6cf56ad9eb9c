export interface Scale {
  min: number;
  max: number;
  step: number;
}

/** A slider's range, with `value` near its middle and round numbers for its steps. */
export function scaleFor(value: number, whole: boolean): Scale {
  const reach = Math.max(2 * Math.abs(value), whole ? 10 : 0) || 1;
  const fine = Number(`1e${Math.floor(Math.log10(reach / 100))}`);
  const step = whole ? Math.max(1, fine) : fine;
  const end = Number((Math.ceil(reach / step - 1e-9) * step).toPrecision(12));
  return { min: value > 0 ? 0 : -end, max: value < 0 ? 0 : end, step };
}
