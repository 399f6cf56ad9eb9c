// Each primitive goes from a model through the simulator to pixels. What is expected is worked
// out here from the language's rules, with none of the simulator's or the viewer's code.
import type { Page } from "playwright-core";
import { describe, expect } from "vitest";
import { Ink, test, type Folder } from "./harness";

type Point = [x: number, y: number, z: number];
type Pixel = [x: number, y: number];

const CENTER: Point = [0.3, 0.2, -0.4];
const ANGLES: Point = [0.5, 0.4, 0.9];
const CAMERA_DISTANCE = 8;

function turn(point: Point, axis: number, angle: number): Point {
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned: Point = [...point];
  turned[u] = cos * point[u]! - sin * point[v]!;
  turned[v] = sin * point[u]! + cos * point[v]!;
  return turned;
}

/** Where a point of a shape is seen. `ySign` is the sign that the dialect gives the y angle. */
function project(point: Point, ySign: number, { width, height }: Ink["image"]): Pixel {
  const turned = turn(turn(turn(point, 0, ANGLES[0]), 1, ySign * ANGLES[1]), 2, ANGLES[2]);
  const [x, y, z] = turned.map((value, axis) => value + CENTER[axis]!) as Point;
  const scale = width / 2 / Math.tan((22 * Math.PI) / 180) / (y + CAMERA_DISTANCE);
  return [width / 2 + scale * x, height / 2 - scale * z];
}

/** The share of pixels on which the ink and the convex hull of `corners` agree. */
function agreement(ink: Ink, corners: Pixel[]): number {
  const sides = Array.from({ length: 360 }, (_, degree) => {
    const [cos, sin] = [Math.cos((degree * Math.PI) / 180), Math.sin((degree * Math.PI) / 180)];
    return { cos, sin, reach: Math.max(...corners.map(([x, y]) => x * cos + y * sin)) };
  });
  let both = 0;
  let hull = 0;
  for (let y = 0.5; y < ink.image.height; y++) {
    for (let x = 0.5; x < ink.image.width; x++) {
      if (sides.some(({ cos, sin, reach }) => x * cos + y * sin > reach)) continue;
      hull++;
      if (ink.at(x, y)) both++;
    }
  }
  return both / (hull + ink.points.length - both);
}

function ring(radius: number, y: number): Point[] {
  return Array.from({ length: 90 }, (_, i) => turn([radius, y, 0], 1, (i * Math.PI) / 45));
}

const SPHERE = ring(1, 0).flatMap(([y, , radius]) => ring(1.2 * radius, 1.2 * y));
const BOX = [-1.5, 1.5].flatMap((x) =>
  [-0.7, 0.7].flatMap((y) => [-0.3, 0.3].map((z): Point => [x, y, z])),
);
const CYLINDER = [...ring(0.5, -1.5), ...ring(0.5, 1.5)];
const CONE: Point[] = [...ring(0.8, -1.5), [0, 1.5, 0]];
const PRISM = [0, 0.8].flatMap((z): Point[] => [
  [0, 0, z],
  [2, 0, z],
  [0.5, 1.2, z],
]);

const WEDGE_OBJ = "v 10 0 0\nv 14 0 0\nv 10 3 0\nv 10 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
/** The wedge once centred, and scaled to a length of 3. */
const WEDGE: Point[] = [
  [-1.5, -1.125, -0.75],
  [1.5, -1.125, -0.75],
  [-1.5, 1.125, -0.75],
  [-1.5, -1.125, 0.75],
];

const pose = `center = (${CENTER.join()}) rotation = (${ANGLES.join()}) color = magenta`;
const classShape = (kind: string, size: string, content = "") =>
  `["${kind}", [${CENTER.join()}], ${size}, magenta, [${ANGLES.join()}]${content && `, "${content}"`}]`;

const DIALECTS = [
  {
    name: "model",
    ySign: 1,
    program: (shape: string) => `model Main(simulator) = initially
      _3D = (${shape} ${pose}), _3DView = ((0, -${CAMERA_DISTANCE}, 0), (0, 0, 0))`,
    solids: {
      Sphere: ["Sphere radius = 1.2", SPHERE],
      Box: ["Box size = (3, 1.4, 0.6)", BOX],
      Cylinder: ["Cylinder radius = 0.5 length = 3", CYLINDER],
      Cone: ["Cone radius = 0.8 length = 3", CONE],
      Triangle: ["Triangle points = ((0,0,0), (2,0,0), (0.5,1.2,0)) height = 0.8", PRISM],
      Obj: ['Obj size = 99 content = "wedge.obj"', WEDGE],
    } as Record<string, [string, Point[]]>,
    letter: 'Text size = 2 content = "L"',
    onPage: (along: number, up: number): Point => [2 * along, 0, 2 * up],
  },
  {
    name: "class",
    ySign: -1,
    program: (shape: string) => `class Main(simulator) private
      _3D := ${shape}; _3DView := [[0, -${CAMERA_DISTANCE}, 0], [0, 0, 0]] end end`,
    solids: {
      Sphere: [classShape("Sphere", "1.2"), SPHERE],
      Box: [classShape("Box", "[3, 1.4, 0.6]"), BOX],
      Cylinder: [classShape("Cylinder", "[0.5, 3]"), CYLINDER],
      Cone: [classShape("Cone", "[0.8, 3]"), CONE],
      OBJ: [classShape("OBJ", "1.5", "wedge.obj"), WEDGE],
    } as Record<string, [string, Point[]]>,
    letter: classShape("Text", "2", "L"),
    onPage: (along: number, up: number): Point => [2 * along, 2 * up, 0],
  },
];

async function draw(page: Page, folder: Folder, program: string): Promise<Ink> {
  folder.write("wedge.obj", WEDGE_OBJ);
  // In a pane narrower than 4:3 the field of view is exactly Acumen's.
  await page.setViewportSize({ width: 900, height: 700 });
  await page.goto(folder.simulate(program, "--end-time", "0.1"));
  return Ink.ofScene(page);
}

describe.for(DIALECTS)("in the $name dialect", ({ ySign, program, solids, letter, onPage }) => {
  test.for(Object.entries(solids))("%s", async ([kind, [shape, corners]], { page, folder }) => {
    const ink = await draw(page, folder, program(shape));
    const match = (sign: number) =>
      agreement(
        ink,
        corners.map((p) => project(p, sign, ink.image)),
      );
    expect(match(ySign)).toBeGreaterThan(0.96);
    // The test must be able to tell the other dialect's rotation from this one's.
    if (kind !== "Sphere") expect(match(-ySign)).toBeLessThan(0.85);
  });

  test("Text", async ({ page, folder }) => {
    const ink = await draw(page, folder, program(letter));
    const steps = Array.from({ length: 201 }, (_, index) => index / 100 - 1);
    const inked = steps
      .flatMap((along) => steps.map((up) => ({ along, up })))
      .filter(({ along, up }) => ink.at(...project(onPage(along, up), ySign, ink.image)));
    const ups = inked.map(({ up }) => up);
    const reach = (low: number, high: number) =>
      Math.max(...inked.filter(({ up }) => up > low && up < high).map(({ along }) => along));
    // In any sans-serif font an L stands on the baseline, with a thin stem and a long foot.
    expect(Math.abs(Math.min(...ups))).toBeLessThan(0.04);
    expect(Math.abs(Math.max(...ups) - 0.72)).toBeLessThan(0.06);
    expect(Math.min(...inked.map(({ along }) => along))).toBeGreaterThan(0);
    expect(reach(0.3, 0.8)).toBeLessThan(0.33);
    expect(reach(0, 0.1)).toBeGreaterThan(0.45);
  });
});
