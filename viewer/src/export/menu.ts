import type { SceneView } from "../scene/view";
import type { Session } from "../session";
import { showDialog } from "../ui/dialog";
import { el } from "../ui/dom";
import type { MenuItem } from "../ui/menu";
import { messageOf, stem } from "../ui/text";
import { csvLines } from "./csv";
import { download } from "./download";
import { saveCanvas } from "./image";
import { encodeWebm } from "./video";

async function saveVideo(name: string, session: Session, scene: SceneView): Promise<void> {
  const { time, speed } = session.cursor;
  const [from, to] = session.zoom ?? [0, session.endTime];
  const seconds = (to - from) / speed;
  const progress = el("progress", { max: seconds, value: 0 });
  const cancel = new AbortController();
  const dialog = showDialog("Making the video", progress, ["Cancel"]);
  void dialog.answer.then(() => cancel.abort());
  session.setPlaying(false);
  const shoot = (elapsed: number) => {
    progress.value = elapsed;
    session.cursor.seek(from + elapsed * speed);
    scene.render();
    return scene.canvas;
  };
  try {
    download(name, await encodeWebm({ seconds, shoot, signal: cancel.signal }));
  } catch (error) {
    if (!cancel.signal.aborted) showDialog("The video could not be made", messageOf(error));
  }
  dialog.close();
  session.seek(time);
}

/** `scene` is null when there is none to show. */
export function exportItems(session: Session, scene: SceneView | null): MenuItem[] {
  const { lead, runs } = session;
  const name = stem(lead?.header.model ?? "");
  const csv = (label: string, names: string[]): MenuItem => ({
    label,
    disabled: names.length === 0,
    action: () => download(`${name}.csv`, new Blob([...csvLines(runs, [...new Set(names)])])),
  });
  return [
    {
      label: "Scene as PNG",
      disabled: !scene,
      action: () => {
        scene!.render();
        saveCanvas(`${name}.png`, scene!.canvas);
      },
    },
    {
      label: "Animation as WebM",
      disabled: !scene,
      action: () => void saveVideo(`${name}.webm`, session, scene!),
    },
    csv(
      "Plotted data as CSV",
      session.plots.flatMap((plot) => plot.names),
    ),
    csv(
      "All data as CSV",
      runs.flatMap((run) => [...run.signals.keys()]),
    ),
  ];
}
