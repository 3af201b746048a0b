// A server for the built site, on this machine only. Like any static host, it sets no special headers.
import { context } from "esbuild";

import { SITE } from "./paths";

/** With port 0 the system chooses one. */
export async function startServer(port: number): Promise<{ url: string; stop: () => Promise<void> }> {
  const server = await context({});
  const serving = await server.serve({ servedir: SITE, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${serving.port}/`, stop: () => server.dispose() };
}
