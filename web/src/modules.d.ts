// The modules that `scripts/site.ts` supplies when it builds the site.

/** The text of each file in `examples/`, by its path from the top of the checkout. */
declare module "irlang:examples" {
  const files: Record<string, string>;
  export default files;
}

/** The text of each file of the Python library, by its name. */
declare module "irlang:python" {
  const files: Record<string, string>;
  export default files;
}

/** What wasm-bindgen makes of `src/playground/`. */
declare module "irlang:engine" {
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function answer(request: string): string;
  export function answerPython(request: string): string;
}

/** The files of the site, and a name for this build of it. */
declare module "irlang:site" {
  export const files: string[];
  export const build: string;
}

declare module "*.py" {
  const text: string;
  export default text;
}

/** In base 64. */
declare module "*.png" {
  const data: string;
  export default data;
}

declare module "*.css";
