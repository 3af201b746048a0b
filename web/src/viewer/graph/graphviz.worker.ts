// Graphviz, in a worker of its own, since a large graph takes it seconds. It is given DOT, and answers with JSON.
import { instance } from "@viz-js/viz";

const graphviz = instance();

onmessage = async ({ data }: MessageEvent<string>) => {
  try {
    postMessage({ layout: (await graphviz).renderString(data, { format: "json0", yInvert: true }) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
