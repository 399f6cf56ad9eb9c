import * as THREE from "three";
import type { Moment } from "../trace/history";
import type { Run } from "../trace/run";
import { Pose, type Form } from "../trace/shape";
import { Batch } from "./batch";
import { objGeometry, textPlane, unitSolid } from "./geometry";
import { place } from "./placement";

/** With more shapes than this, each is small on screen and gets fewer facets. */
const CROWD = 400;
/** Idle batches are kept up to this number. A changing text makes a new one in every frame. */
const MAX_BATCHES = 48;
const TINTED_OPACITY = 0.45;

const pose = new Pose();
const matrix = new THREE.Matrix4();
const paint = new THREE.Color();
const box = new THREE.Box3();

/** Draws the shapes of runs, gathering alike ones into batches. */
export class Shapes {
  readonly world = new THREE.Group();
  /** The shapes that are fixed to the screen. */
  readonly screen = new THREE.Group();
  /** The meshes that are drawn as placeholders. */
  readonly missing = new Set<string>();
  private readonly batches = new Map<string, Batch>();

  /** A run with a `tint` is drawn see-through in that colour, for comparison. */
  draw(layers: { run: Run; moment: Moment; tint?: THREE.Color }[]): void {
    for (const batch of this.batches.values()) batch.clear();
    for (const { run, moment, tint } of layers) {
      for (const shape of run.shapes.values()) {
        const form = shape.sample(moment, pose);
        if (!form || (tint && form.space === "camera")) continue;
        const opacity = pose.opacity * (tint ? TINTED_OPACITY : 1);
        paint.setRGB(pose.color.x, pose.color.y, pose.color.z, THREE.SRGBColorSpace);
        const batch = this.batch(run, form, opacity < 1);
        batch.add(place(form, pose, matrix), tint ?? paint, opacity, form.object);
      }
    }
    for (const [key, batch] of this.batches) {
      batch.commit();
      if (batch.owners.length === 0 && this.batches.size > MAX_BATCHES) this.drop(key);
    }
  }

  /** The box around the world's shapes at a moment, or around those of one object. */
  bounds(run: Run, moment: Moment, object?: string): THREE.Box3 {
    const bounds = new THREE.Box3();
    for (const shape of run.shapes.values()) {
      const form = shape.sample(moment, pose);
      if (!form || form.space === "camera" || (object && form.object !== object)) continue;
      const { geometry } = this.batch(run, form, pose.opacity < 1).mesh;
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      box.copy(geometry.boundingBox!).applyMatrix4(place(form, pose, matrix));
      if (Number.isFinite(box.max.lengthSq())) bounds.union(box);
    }
    return bounds;
  }

  /** The object whose shape a ray meets first. */
  pick(ray: THREE.Raycaster): string | undefined {
    const batches = [...this.batches.values()];
    const [hit] = ray.intersectObjects(this.world.children);
    return batches.find((batch) => batch.mesh === hit?.object)?.owners[hit?.instanceId ?? 0];
  }

  /** Forgets meshes, whose files may have changed, and with `everything` the other batches too. */
  forget(everything: boolean): void {
    for (const key of this.batches.keys()) if (everything || key.startsWith("Mesh")) this.drop(key);
    this.missing.clear();
  }

  private drop(key: string): void {
    this.batches.get(key)?.dispose();
    this.batches.delete(key);
  }

  private batch(run: Run, form: Form, transparent: boolean): Batch {
    const segments = run.shapes.size > CROWD ? 10 : 40;
    const key = `${form.kind} ${form.space} ${transparent} ${segments} ${form.fit} ${form.content}`;
    let batch = this.batches.get(key);
    if (!batch) this.batches.set(key, (batch = this.makeBatch(run, form, transparent, segments)));
    return batch;
  }

  private makeBatch(run: Run, form: Form, transparent: boolean, segments: number): Batch {
    const parent = form.space === "camera" ? this.screen : this.world;
    const content = form.content ?? "";
    if (form.kind === "Text") {
      const { geometry, map } = textPlane(content);
      const material = new THREE.MeshBasicMaterial({
        vertexColors: true,
        alphaMap: map,
        alphaTest: 0.05,
        transparent: true,
        side: THREE.DoubleSide,
      });
      return new Batch(parent, geometry, material, map);
    }
    const material = new THREE.MeshPhongMaterial({
      vertexColors: true,
      transparent,
      depthWrite: !transparent,
      shininess: 40,
      specular: 0x333333,
      // A prism's map has shear, which instanced normals do not follow.
      flatShading: form.kind === "Triangle",
    });
    if (form.kind !== "Mesh") return new Batch(parent, unitSolid(form.kind, segments), material);

    const mesh = objGeometry(run.meshes.get(content) ?? "", form.fit ?? false);
    if (!mesh) this.missing.add(content);
    material.side = THREE.DoubleSide;
    material.wireframe = !mesh;
    // The model dialect's meshes are scaled by size/132, so 132 units is a mesh of that size.
    const side = form.fit ? 2 : 132;
    return new Batch(parent, mesh ?? new THREE.BoxGeometry(side, side, side), material);
  }
}
