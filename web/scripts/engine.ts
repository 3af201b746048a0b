// Compiles the library to WebAssembly, and has wasm-bindgen write the JavaScript that calls it.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { GENERATED, ROOT } from "./paths";

const TARGET = "wasm32-unknown-unknown";
/** `--quick` builds in half the time an engine that is too large to publish. */
const [PROFILE, PROFILE_FOLDER] = process.argv.includes("--quick") ? ["dev", "debug"] : ["web", "web"];
const OUTPUT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
const TOOL = join(OUTPUT, "bindgen");

function cargo(...args: string[]): Promise<void> {
  return new Promise((done, fail) => {
    const child = spawn(process.env.CARGO ?? "cargo", args, { cwd: ROOT, stdio: "inherit" });
    child.on("error", fail);
    child.on("exit", (status) => (status === 0 ? done() : fail(new Error(`cargo ${args[0]} failed`))));
  });
}

/** wasm-bindgen's own command brings a test server and TLS, and takes three times as long to compile as its library. */
async function buildBindgen(): Promise<string> {
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(join(ROOT, "Cargo.lock"), "utf8"))?.[1];
  const manifest = `
    package = { name = "bindgen", edition = "2024" }
    dependencies.wasm-bindgen-cli-support = "=${version}"
    profile.dev.debug = false
    workspace = {}`;
  const main = `fn main() {
    let [input, output] = [1, 2].map(|position| std::env::args_os().nth(position).unwrap());
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(input).remove_name_section(true).web(true).unwrap().generate(output).unwrap();
  }`;
  mkdirSync(join(TOOL, "src"), { recursive: true });
  writeFileSync(join(TOOL, "Cargo.toml"), manifest);
  writeFileSync(join(TOOL, "src/main.rs"), main);
  await cargo("build", "--quiet", "--manifest-path", join(TOOL, "Cargo.toml"), "--target-dir", TOOL);
  return join(TOOL, "debug/bindgen");
}

const library = ["--lib", "--crate-type", "cdylib", "--no-default-features", "--features", "web"];
const [bindgen] = await Promise.all([
  buildBindgen(),
  cargo("rustc", "--locked", ...library, "--target", TARGET, "--profile", PROFILE),
]);
execFileSync(bindgen, [join(OUTPUT, TARGET, PROFILE_FOLDER, "irlang.wasm"), GENERATED], { stdio: "inherit" });
