// A work as the text of a link: JSON, gzipped, in base 64. The gzip's checksum tells if the link has been cut short.
import { compressed, decompressed, fromBase64, toBase64 } from "../../common/bytes";
import { builtInFiles } from "../../engine/examples";
import type { Files } from "../../engine/protocol";
import { ownFiles, plainName, textsNamedIn } from "./files";
import type { Work } from "./works";

const MOST_BYTES = 16 << 20;

export const CUT_SHORT =
  "This link is cut short or damaged, so it cannot be opened. Some mail and chat programs break long links: " +
  "ask for it again, or for the file. Your own work is as you left it.";

/** The scripts and rules that these passes name, and the modules that those import. */
function filesFor(passes: string[], all: Files): Record<string, string> {
  // A loop over a map also visits what is added meanwhile.
  const needed = new Map(Object.entries(textsNamedIn(passes.join(), all)));
  for (const text of needed.values()) {
    const imports = text.match(/^\s*(from|import) .*/gm)?.join(" ") ?? "";
    const modules = textsNamedIn(imports.replace(/\w+/g, "$&.py"), all);
    for (const [name, module] of Object.entries(modules)) needed.set(name, module);
  }
  return Object.fromEntries(needed);
}

export async function linkTo({ name, text, passes, flags, files }: Work): Promise<string> {
  const named = filesFor(passes, { ...builtInFiles, ...ownFiles.value, ...files });
  const data = toBase64(await compressed(JSON.stringify({ name, text, passes, flags, files: named })));
  return `${location.href.replace(/#.*/, "")}#share/${data.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}

/** Anyone can write a link, so nothing about its data is taken on trust. */
export async function workIn(data: string): Promise<Work | null> {
  try {
    const json = await decompressed(fromBase64(data.replaceAll("-", "+").replaceAll("_", "/")), MOST_BYTES);
    const { name, text, passes, flags, files } = JSON.parse(json) as Record<string, unknown>;
    if (!isText(name) || !isText(text) || !isText(flags) || !Array.isArray(passes) || !passes.every(isText))
      return null;
    const isFile = (pair: [string, unknown]): pair is [string, string] =>
      isText(pair[1]) && pair[0].split("/").every((part) => part === plainName(part));
    const texts = Object.fromEntries(Object.entries(files ?? {}).filter(isFile));
    return { name: plainName(name), text: text.replace(/\r\n?/g, "\n"), passes, flags, files: texts };
  } catch {
    return null;
  }
}
