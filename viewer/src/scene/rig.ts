import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Moment } from "../trace/history";
import type { Run } from "../trace/run";
import { vector } from "./placement";

const UP = new THREE.Vector3(0, 0, 1);
const HALF_WIDTH = Math.tan(THREE.MathUtils.degToRad(44 / 2));

/** Acumen's lens is 44° wide. A pane wider than 4:3 sees more at the sides, never less above. */
export function setAspect(camera: THREE.PerspectiveCamera, aspect: number): void {
  camera.aspect = aspect;
  camera.fov = 2 * THREE.MathUtils.radToDeg(Math.atan(HALF_WIDTH / Math.min(aspect, 4 / 3)));
  camera.updateProjectionMatrix();
}

/** The camera through which screen-fixed shapes are seen. */
export function screenCamera(): THREE.PerspectiveCamera {
  const camera = new THREE.PerspectiveCamera();
  camera.up.copy(UP);
  camera.position.set(0, -12, 0);
  camera.lookAt(0, 0, 0);
  return camera;
}

/** The world's camera, and the ways to move it. */
export class Rig {
  readonly camera = new THREE.PerspectiveCamera();
  readonly controls: OrbitControls;

  constructor(canvas: HTMLCanvasElement) {
    this.camera.up.copy(UP);
    this.controls = new OrbitControls(this.camera, canvas);
  }

  get target(): THREE.Vector3 {
    return this.controls.target;
  }

  /** From the target towards the camera. */
  get direction(): THREE.Vector3 {
    return this.camera.position.clone().sub(this.target).normalize();
  }

  /** Looks from `direction`, at the least distance from which every corner of `bounds` shows. */
  frame(bounds: THREE.Box3, direction: THREE.Vector3): void {
    const { camera } = this;
    bounds.getCenter(this.target);
    this.look(this.target.clone().add(direction), UP);
    const slope = Math.tan(THREE.MathUtils.degToRad(camera.fov / 2)) / 1.15;
    const toView = camera.quaternion.clone().invert();
    let distance = 0;
    for (const x of [bounds.min.x, bounds.max.x]) {
      for (const y of [bounds.min.y, bounds.max.y]) {
        for (const z of [bounds.min.z, bounds.max.z]) {
          const corner = new THREE.Vector3(x, y, z).sub(this.target).applyQuaternion(toView);
          const reach = Math.max(Math.abs(corner.x) / camera.aspect, Math.abs(corner.y));
          distance = Math.max(distance, corner.z + reach / slope);
        }
      }
    }
    camera.position.copy(direction).setLength(distance).add(this.target);
  }

  /** Takes the model's own view, and tells whether it has one at that moment. */
  obey(run: Run, { frame, blend }: Moment): boolean {
    const from = run.cameras.at(frame);
    if (!from) return false;
    const to = run.cameras.at(frame + 1) ?? from;
    const position = vector(from.position).lerp(vector(to.position), blend);
    const target = vector(from.target).lerp(vector(to.target), blend);
    if (!Number.isFinite(position.distanceTo(target))) return false;
    this.target.copy(target);
    this.look(position, from.up ? vector(from.up) : UP);
    return true;
  }

  panTo(target: THREE.Vector3): void {
    this.camera.position.add(target).sub(this.target);
    this.target.copy(target);
  }

  /** Keeps depth precise for scenes of any size, from atoms to orbits. */
  clip(bounds: THREE.Box3): void {
    const { camera } = this;
    const distance = camera.position.distanceTo(this.target);
    const size = bounds.getSize(new THREE.Vector3()).length();
    camera.near = (Math.min(distance, size) || size) / 50;
    camera.far = 20 * (distance + size);
    camera.updateProjectionMatrix();
  }

  private look(position: THREE.Vector3, up: THREE.Vector3): void {
    this.camera.position.copy(position);
    this.camera.up.copy(up);
    this.camera.lookAt(this.target);
    this.camera.up.copy(UP);
  }
}
