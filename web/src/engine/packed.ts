// The site's two large files are packed with xz. That beats gzip by a quarter, and does not depend on the host to do it.
import { XzReadableStream } from "xz-decompress";

export async function fetchPacked(name: string): Promise<Response> {
  const response = await fetch(`${name}.xz`);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status} for ${name}.xz`);
  return new Response(new XzReadableStream(response.body));
}
