import * as THREE from "three";
import type { Moment } from "../trace/history";
import type { Run } from "../trace/run";
import { Pose } from "../trace/shape";

const MAX_TRAILS = 200;
const MAX_SEGMENTS = 20_000;
/** The share of the run that a trail reaches back over. */
const LENGTH = 0.3;

const pose = new Pose();
const paint = new THREE.Color();
const later = new THREE.Vector3();

/** The recent paths of moving shapes, fading with age. */
export class Trails {
  private readonly positions = new THREE.Float32BufferAttribute(6 * MAX_SEGMENTS, 3);
  private readonly colors = new THREE.Float32BufferAttribute(8 * MAX_SEGMENTS, 4);
  readonly lines = new THREE.LineSegments(
    new THREE.BufferGeometry()
      .setAttribute("position", this.positions)
      .setAttribute("color", this.colors),
    new THREE.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
  );

  constructor() {
    this.lines.frustumCulled = false;
    this.lines.visible = false;
  }

  draw(run: Run, now: Moment): void {
    const shapes = [...run.shapes.values()]
      .filter((shape) => shape.moves && shape.sample(now, pose))
      .slice(0, MAX_TRAILS);
    const first = run.locate((run.times[now.frame] ?? 0) - LENGTH * run.endTime).frame;
    const span = now.frame - first + 1;
    const stride = Math.ceil(span / (Math.floor(MAX_SEGMENTS / shapes.length) - 1));
    let vertex = 0;
    const add = ({ x, y, z }: THREE.Vector3, opacity: number): void => {
      this.positions.setXYZ(vertex, x, y, z);
      this.colors.setXYZW(vertex++, paint.r, paint.g, paint.b, opacity);
    };
    for (const shape of shapes) {
      if (shape.sample(now, pose)?.space === "camera") continue;
      paint.setRGB(pose.color.x, pose.color.y, pose.color.z, THREE.SRGBColorSpace);
      // Multiples of the stride keep the corners of a trail still as it moves.
      for (let frame = now.frame - (now.frame % stride); frame >= first; frame -= stride) {
        later.copy(pose.center);
        if (!shape.sample({ frame, blend: 0 }, pose)) break;
        const opacity = Math.sqrt((frame - first + 1) / span);
        add(later, opacity);
        add(pose.center, opacity);
      }
    }
    this.lines.geometry.setDrawRange(0, vertex);
    this.positions.needsUpdate = this.colors.needsUpdate = true;
  }
}
