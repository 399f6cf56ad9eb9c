import { Ajv2020 } from "ajv/dist/2020";
import schema from "../../docs/trace.schema.json";

const ajv = new Ajv2020({ allowUnionTypes: true, strictTuples: false });
const validate = ajv.compile(schema);

/** What docs/trace.schema.json finds wrong in a trace. */
export function schemaErrors(trace: string): string[] {
  return trace
    .trimEnd()
    .split("\n")
    .flatMap((line) =>
      validate(JSON.parse(line))
        ? []
        : `${ajv.errorsText(validate.errors)} in ${line.slice(0, 200)}`,
    );
}
