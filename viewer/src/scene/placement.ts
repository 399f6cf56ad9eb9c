import { Matrix4, Vector3 } from "three";
import { real, type Triple } from "../trace/format";
import type { Form, Pose } from "../trace/shape";

const UNIT = new Vector3(1, 1, 1);
const prism = new Matrix4();

export function vector(triple: Triple): Vector3 {
  return new Vector3().fromArray(triple.map(real));
}

/** Sets `matrix` to the map from the unit shape to the shape in its pose. */
export function place(form: Form, pose: Pose, matrix: Matrix4): Matrix4 {
  if (form.kind !== "Triangle" || !form.points) {
    return matrix.compose(pose.center, pose.rotation, pose.size);
  }
  const corner = vector(form.points[0]);
  const first = vector(form.points[1]).sub(corner);
  const second = vector(form.points[2]).sub(corner);
  const height = new Vector3().crossVectors(first, second).setLength(pose.size.z);
  prism.makeBasis(first, second, height).setPosition(corner);
  return matrix.compose(pose.center, pose.rotation, UNIT).multiply(prism);
}
