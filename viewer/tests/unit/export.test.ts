import { expect, test } from "vitest";
import { csvLines } from "../../src/export/csv";
import { offlinePage } from "../../src/export/page";
import { declare, frame, read, SAWTOOTH, traceText } from "../traces";

test("a CSV has both sides of a jump, and says which run a row is from", () => {
  const run = read(traceText(SAWTOOTH));
  expect([...csvLines([run], ["x"])].join("")).toBe("time,x\n0,4\n1,0\n1,10\n2,6\n");
  expect([...csvLines([run, run], ["mode", "none"])].slice(0, 2)).toEqual([
    "run,time,mode,none\n",
    "a.acm,0,Down,\n",
  ]);
});

test.each([
  ["=1+1", "'=1+1"],
  [" @x", "' @x"],
  ["-a", "'-a"],
  ['a;=1,"b"', '"a;=1,""b"""'],
  [-1.5, "-1.5"],
  ["-inf", "-inf"],
  ["nan", "nan"],
])("the value %j is the cell %s", (value, cell) => {
  const run = read(traceText([...declare("x"), frame(0, [value])]));
  expect([...csvLines([run], ["x"])][1]).toBe(`0,${cell}\n`);
});

test("text in an exported page cannot close its script", () => {
  const model = "</script><!-- $& $'";
  const page = offlinePage("<body><!--SALTUS_TRACES--></body>", [traceText([], { model })]);
  const [, trace] = /^<body><script [^>]*>([^<]*)<\/script><\/body>$/.exec(page)!;
  expect(read(trace!).header.model).toBe(model);
});
