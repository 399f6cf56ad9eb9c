import { BufferTarget, CanvasSource, Output, WebMOutputFormat } from "mediabunny";

const FRAME_RATE = 30;
const BITS_PER_PIXEL = 0.25;

export interface Film {
  seconds: number;
  /** Draws the picture for so many seconds into the film. */
  shoot: (seconds: number) => HTMLCanvasElement;
  signal: AbortSignal;
}

/** Encodes frame by frame, so a slow machine makes the same smooth film as a fast one. */
export async function encodeWebm({ seconds, shoot, signal }: Film): Promise<Blob> {
  if (!("VideoEncoder" in window)) throw new Error("This browser cannot encode video.");
  // The scene's own canvas changes size with the window, which a video may not.
  const { width, height } = shoot(0);
  const canvas = new OffscreenCanvas(width - (width % 2), height - (height % 2));
  const context = canvas.getContext("2d")!;
  const bitrate = Math.round(BITS_PER_PIXEL * width * height * FRAME_RATE);
  const source = new CanvasSource(canvas, { codec: "vp8", bitrate });
  const output = new Output({ format: new WebMOutputFormat(), target: new BufferTarget() });
  output.addVideoTrack(source, { frameRate: FRAME_RATE });
  await output.start();
  try {
    for (let frame = 0; frame <= seconds * FRAME_RATE; frame++) {
      signal.throwIfAborted();
      context.drawImage(shoot(frame / FRAME_RATE), 0, 0, canvas.width, canvas.height);
      await source.add(frame / FRAME_RATE, 1 / FRAME_RATE);
      await new Promise((resume) => setTimeout(resume));
    }
  } catch (error) {
    await output.cancel();
    throw error;
  }
  await output.finalize();
  return new Blob([output.target.buffer!], { type: "video/webm" });
}
