import * as THREE from "three";
import { roundUp } from "../ui/round";
import { color } from "../ui/theme";

const SUN_DIRECTION = new THREE.Vector3(0.35, -0.5, 1).normalize();
const GRID_CELLS = 20;

export function addLights(scene: THREE.Scene): THREE.DirectionalLight {
  const sky = new THREE.HemisphereLight(0xffffff, 0x9a9ca4, 1.9);
  sky.position.set(0, 0, 1);
  const sun = new THREE.DirectionalLight(0xffffff, 1.5);
  sun.position.copy(SUN_DIRECTION);
  scene.add(sky, sun, sun.target);
  return sun;
}

/** Lines one unit apart that fade with distance, so the grid has no edge. */
function gridGeometry(): THREE.BufferGeometry {
  const positions: number[] = [];
  const colors: number[] = [];
  for (let line = -GRID_CELLS; line <= GRID_CELLS; line++) {
    for (let from = -GRID_CELLS; from < GRID_CELLS; from++) {
      positions.push(line, from, 0, line, from + 1, 0, from, line, 0, from + 1, line, 0);
      for (const along of [from, from + 1, from, from + 1]) {
        const fade = 1 - THREE.MathUtils.smoothstep(Math.hypot(line, along), 3, GRID_CELLS);
        colors.push(1, 1, 1, fade * (line % 5 === 0 ? 1 : 0.5));
      }
    }
  }
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(positions, 3))
    .setAttribute("color", new THREE.Float32BufferAttribute(colors, 4));
}

/** What surrounds the shapes: light, shadows, the grid and the axes, sized to suit them. */
export class Stage {
  readonly scene = new THREE.Scene();
  readonly axes = new THREE.AxesHelper();
  readonly grid = new THREE.LineSegments(
    gridGeometry(),
    new THREE.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
  );
  /** The side of a grid cell. */
  cell = 1;
  private readonly sun = addLights(this.scene);
  private readonly floor = new THREE.Mesh(
    new THREE.PlaneGeometry(),
    new THREE.ShadowMaterial({ opacity: 0.2, depthWrite: false }),
  );
  private radius = 1;
  private level = 0;

  constructor() {
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    this.sun.shadow.radius = 2;
    this.floor.receiveShadow = true;
    this.grid.renderOrder = this.floor.renderOrder = -1;
    this.axes.setColors("#e5484d", "#30a46c", "#3e7bfa");
    this.scene.add(this.grid, this.axes, this.floor);
    this.applyTheme();
  }

  set shadows(shown: boolean) {
    this.sun.castShadow = this.floor.visible = shown;
  }

  applyTheme(): void {
    this.scene.background = new THREE.Color(color("scene"));
    this.grid.material.color.set(color("scene-grid"));
  }

  surround(bounds: THREE.Box3): void {
    const { center, radius } = bounds.getBoundingSphere(new THREE.Sphere());
    this.radius = radius;
    // The floor lies just under everything, so that it neither hides shapes nor fights with them.
    this.level = Math.min(0, bounds.min.z) - radius * 2e-3;
    this.cell = roundUp(radius / 5);
    this.grid.scale.setScalar(this.cell);
    this.axes.scale.setScalar(2 * this.cell);
    this.floor.scale.setScalar(5 * radius);
    const { camera } = this.sun.shadow;
    camera.right = camera.top = 1.3 * radius;
    camera.left = camera.bottom = -1.3 * radius;
    camera.near = radius;
    camera.far = 7 * radius;
    camera.updateProjectionMatrix();
    this.sun.shadow.normalBias = radius * 5e-3;
    this.centreOn(center);
  }

  /** The grid moves in whole major cells, so it seems to stand still under a followed object. */
  centreOn(point: THREE.Vector3): void {
    const major = 5 * this.cell;
    this.grid.position.copy(point).divideScalar(major).round().multiplyScalar(major);
    this.grid.position.z = this.level;
    this.floor.position.copy(point).setZ(this.level);
    this.sun.target.position.copy(point);
    this.sun.position.copy(point).addScaledVector(SUN_DIRECTION, 3 * this.radius);
  }
}
