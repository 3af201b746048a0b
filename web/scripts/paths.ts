// Where the scripts find things, and put them.
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(WEB, "..");
/** The engine as wasm-bindgen leaves it. */
export const GENERATED = join(WEB, "generated");
export const SITE = join(WEB, "dist");
/** What `irlang report` is built with. */
export const BUNDLE = join(ROOT, "src/report/page/bundle");
