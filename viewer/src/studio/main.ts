import { describeWorkspace } from "./api";
import { attempt, Studio } from "./studio";

attempt(
  "The studio cannot start",
  describeWorkspace().then((workspace) => new Studio(workspace).start()),
);
