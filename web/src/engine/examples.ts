// The files that every visitor has.
import examples from "irlang:examples";

/** Each example has its path, as in the manual. A pass or a file of rules also has its bare name. */
export const builtInFiles: Record<string, string> = { ...examples };
for (const [path, text] of Object.entries(examples)) {
  if (/\.(py|rules)$/.test(path)) builtInFiles[path.slice(path.lastIndexOf("/") + 1)] = text;
}

/** The names of the files that are directly in this folder. */
export function namesIn(folder: string): string[] {
  const paths = Object.keys(examples).filter((path) => path.startsWith(folder) && !path.includes("/", folder.length));
  return paths.map((path) => path.slice(folder.length));
}
