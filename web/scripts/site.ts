// Builds the site in `dist/`, from `src/`, the engine, the examples and the Python library.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

import { build, type BuildOptions, type Plugin } from "esbuild";
import lzma from "lzma-native";

import { BUNDLE, GENERATED, ROOT, SITE, WEB } from "./paths";

const PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];

/** The paths of the files at any depth, from the folder and with `/`. */
function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => path.replaceAll("\\", "/"))
    .sort();
}

function textsIn(folder: string, wanted: RegExp, prefix = ""): Record<string, string> {
  const read = (path: string) => readFileSync(join(ROOT, folder, path), "utf8").replaceAll("\r\n", "\n");
  const paths = filesIn(join(ROOT, folder)).filter((path) => wanted.test(path));
  return Object.fromEntries(paths.map((path) => [prefix + path, read(path)]));
}

/** For `src/engine/packed.ts` to unpack. */
async function pack(name: string, bytes: Buffer): Promise<void> {
  writeFileSync(join(SITE, `${name}.xz`), await buffer(lzma.createCompressor().end(bytes)));
}

/** Supplies the modules of `src/modules.d.ts`. */
function supply(data: Record<string, object>): Plugin {
  return {
    name: "irlang",
    setup(esbuild) {
      esbuild.onResolve({ filter: /^irlang:/ }, ({ path }) =>
        path === "irlang:engine" ? { path: join(GENERATED, "irlang.js") } : { path, namespace: "data" },
      );
      esbuild.onLoad({ filter: /^/, namespace: "data" }, ({ path }) => ({
        contents: JSON.stringify(data[path]),
        loader: "json",
      }));
    },
  };
}

if (!existsSync(join(GENERATED, "irlang.js"))) throw new Error("there is no engine yet: run `npm run build`");
rmSync(SITE, { recursive: true, force: true });
cpSync(join(WEB, "src/playground/index.html"), join(SITE, "index.html"));
await pack("engine.wasm", readFileSync(join(GENERATED, "irlang_bg.wasm")));
await pack("graphviz.js", gunzipSync(readFileSync(join(BUNDLE, "graphviz.gz"))));
for (const name of ["viewer.js", "viewer.css"]) cpSync(join(BUNDLE, name), join(SITE, "bundle", name));
for (const name of PYODIDE_FILES) cpSync(join(WEB, "node_modules/pyodide", name), join(SITE, "pyodide", name));

const common: BuildOptions = { absWorkingDir: WEB, outdir: SITE, bundle: true, minify: true };
await build({
  ...common,
  entryPoints: { page: "src/playground/main.tsx", worker: "src/worker/main.ts" },
  format: "esm",
  splitting: true,
  loader: { ".py": "text", ".png": "base64" },
  plugins: [
    supply({
      "irlang:examples": textsIn("examples", /\.(hir|stmt|rules|py)$/, "examples/"),
      "irlang:python": textsIn("python/irlang", /\.py$/),
    }),
  ],
});

// The service worker names the build, so that any change to the site changes it, and browsers fetch the new one.
const hash = createHash("sha256");
for (const path of filesIn(SITE)) hash.update(readFileSync(join(SITE, path)));
const files = filesIn(SITE).filter((path) => path !== "index.html");
await build({
  ...common,
  entryPoints: ["src/worker/offline.ts"],
  plugins: [supply({ "irlang:site": { files: ["./", ...files], build: hash.digest("hex").slice(0, 16) } })],
});
