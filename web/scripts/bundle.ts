// Builds the viewer and Graphviz for `irlang report`. With `--check`, it fails unless the committed files are current.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

import { type BuildOptions, buildSync } from "esbuild";

import { BUNDLE, WEB } from "./paths";

const NOTICE = "/* Built from web/ by `npm run bundle`. It includes Preact (MIT licence, Jason Miller). */";
const GRAPHVIZ_NOTICE =
  "/* Viz.js (MIT licence), with Graphviz (Eclipse Public License, graphviz.org) and Expat (MIT licence). */";

function built(entry: string, options: BuildOptions): Record<string, string> {
  const { outputFiles } = buildSync({
    ...options,
    absWorkingDir: WEB,
    entryPoints: [entry],
    outdir: "out",
    bundle: true,
    minify: true,
    write: false,
  });
  return Object.fromEntries(outputFiles.map(({ path, text }) => [path.slice(path.lastIndexOf(".")), text]));
}

const viewer = built("src/report/main.tsx", { banner: { js: NOTICE } });
const graphviz = built("src/viewer/graph/graphviz.worker.ts", {
  banner: { js: GRAPHVIZ_NOTICE },
  charset: "utf8",
  define: { "import.meta.url": "location.href" },
});
const files = { "viewer.js": viewer[".js"], "viewer.css": viewer[".css"], "graphviz.gz": graphviz[".js"] };

mkdirSync(BUNDLE, { recursive: true });
for (const [name, text = ""] of Object.entries(files)) {
  const [path, isZipped] = [join(BUNDLE, name), name.endsWith(".gz")];
  if (!isZipped && /<\/(script|style)|<!--/i.test(text))
    throw new Error(`${name} could end its own element in a report`);
  // Versions of zlib differ in their bytes, so it is the texts that are compared.
  const old = existsSync(path) ? readFileSync(path) : null;
  if (old && (isZipped ? gunzipSync(old) : old).toString() === text) continue;
  if (process.argv.includes("--check"))
    throw new Error(`${path} is out of date: run \`npm run bundle\` in web/, and commit it`);
  writeFileSync(path, isZipped ? gzipSync(text, { level: 9 }) : text);
}
