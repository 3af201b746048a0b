// The worker that holds the engine. The page sends it one call at a time.
import start, { answer } from "irlang:engine";

import { compressed } from "../common/bytes";
import { fetchPacked } from "../engine/packed";
import type { Call, Result } from "../engine/protocol";
import { beginCall, lastPanic, writtenFiles } from "./host";

/** A report's page holds these files, which the engine leaves to the site. */
async function bundleFor({ request, text = "" }: Call["request"]): Promise<Record<string, Blob>> {
  const files: Record<string, Blob> = {};
  if (request === "reportPage" || (request === "input" && /^\s*:\s*report\b/.test(text))) {
    for (const name of ["bundle/viewer.css", "bundle/viewer.js"]) files[name] = await (await fetch(name)).blob();
    files["bundle/graphviz.gz"] = new Blob([await compressed(await (await fetchPacked("graphviz.js")).text())]);
  }
  return files;
}

async function carryOut({ engine, request, files, mayRunPython }: Call): Promise<Result> {
  let python = null;
  try {
    await start({ module_or_path: engine });
    files = { ...files, ...(await bundleFor(request)) };
    if (mayRunPython) python = await (await import("./python")).startPython();
  } catch (error) {
    const what = mayRunPython
      ? "Python could not be loaded. Its first use needs the network"
      : "The engine could not start";
    return { crash: `${what}. (${String(error)})` };
  }
  try {
    beginCall(files, python);
    return { answer: JSON.parse(answer(JSON.stringify(request))), written: writtenFiles() };
  } catch (error) {
    if (lastPanic()) return { crash: `The engine failed, which is a bug in irlang: ${lastPanic()}` };
    return {
      crash: `This is too large or too deeply nested for a browser. The command line takes more. (${String(error)})`,
    };
  }
}

onmessage = async ({ data }: MessageEvent<Call>) => postMessage(await carryOut(data));
