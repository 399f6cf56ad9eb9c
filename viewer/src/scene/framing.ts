import { Box3, Vector3 } from "three";
import type { Run } from "../trace/run";
import type { Shapes } from "./shapes";

/** How many poses are looked at, so that a crowd is sampled at fewer times. */
const POSES = 50_000;
/** How many times larger than its first scene a run may get and still be framed whole. */
const MAX_GROWTH = 40;

function diagonal(box: Box3): number {
  return box.getSize(new Vector3()).length();
}

/** The space that a run uses, except that one shape flying off does not shrink all the others. */
export function runBounds(shapes: Shapes, run: Run): Box3 {
  let bounds = new Box3();
  let limit = Infinity;
  const samples = Math.max(8, Math.min(Math.floor(POSES / run.shapes.size), 200));
  for (let sample = 0; sample <= samples; sample++) {
    const grown = shapes.bounds(run, run.locate((run.lastTime * sample) / samples)).union(bounds);
    if (grown.isEmpty()) continue;
    if (diagonal(grown) > limit) break;
    bounds = grown;
    // The origin counts, so that a small ball dropped from a height is framed down to the ground.
    if (limit === Infinity)
      limit = MAX_GROWTH * diagonal(grown.clone().expandByPoint(new Vector3()));
  }
  return diagonal(bounds) > 0 ? bounds : new Box3().expandByPoint(new Vector3()).expandByScalar(1);
}

/** An oblique view that faces the plane in which a flat scene lies. */
export function naturalDirection(bounds: Box3): Vector3 {
  const { x, y, z } = bounds.getSize(new Vector3());
  const rise = z < 0.25 * Math.min(x, y) ? 0.9 : 0.32;
  return x < 0.8 * y ? new Vector3(1, -0.35, rise) : new Vector3(0.35, -1, rise);
}
