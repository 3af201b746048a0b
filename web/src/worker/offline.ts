// The service worker, which keeps a copy of the site so that it works without a network.
import { build, files } from "irlang:site";

/** The part of a service worker's scope that is used here. TypeScript's library for pages does not have it. */
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate", act: (event: { waitUntil(done: Promise<void>): void }) => void): void;
  addEventListener(
    type: "fetch",
    act: (event: { request: Request; respondWith(to: Promise<Response>): void }) => void,
  ): void;
};

// One host may have several playgrounds, as GitHub Pages does for each of a user's courses.
const { scope } = self.registration;
const CACHE = `${scope} ${build}`;

/** Python is large, so Pyodide, the library and the editor's mode for it are kept only once they have been asked for. */
function isForPython(path: string): boolean {
  return path.startsWith("pyodide/") || path.startsWith("python-");
}

async function keepSite(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(
    files.filter((file) => !isForPython(file)).map((file) => new Request(file, { cache: "no-cache" })),
  );
}

/** A new build takes over only once every tab of the old one is closed, so no page mixes the two. */
async function takeOver(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request: Request): Promise<Response> {
  const [cache, path] = [await caches.open(CACHE), request.url.slice(scope.length).replace(/[?#].*/, "")];
  const kept = await cache.match(path === "" || path === "index.html" ? "./" : path);
  if (kept) return kept;
  const response = await fetch(request);
  // A full disk must not stop Python from loading.
  if (response.ok && isForPython(path)) await cache.put(path, response.clone()).catch(console.warn);
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(keepSite()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(scope)) event.respondWith(respond(event.request));
});
