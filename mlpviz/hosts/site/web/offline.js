// The service worker. Pages come from the network while there is one, so a new release is seen at once. Every other
// file has its contents' hash in its name, and comes from the cache.

const FILES = ["__FILES__"][0];
const PATIENCE_MS = 4000;
const { scope } = self.registration;
const [pages, always, ifUsed] = [FILES.pages, FILES.always, FILES.ifUsed].map((names) =>
  names.map((name) => scope + name),
);
const cache = () => caches.open(`mlpviz ${scope}`);

async function kept(url) {
  const store = await cache();
  const found = await store.match(url, { ignoreVary: true });
  if (found) return found;
  const response = await fetch(url);
  // A full disk is no reason to fail. A sign-in page that answers in a file's place must not stay for good.
  const isFile = response.ok && !response.headers.get("Content-Type")?.includes("html");
  if (isFile) await store.put(url, response.clone()).catch(() => {});
  return response;
}

async function install() {
  const store = await cache();
  for (const url of always) {
    await kept(url);
    if (!(await store.match(url, { ignoreVary: true }))) throw new Error(`${url} could not be kept`);
  }
  // Last, so that the pages in the cache never lead to a file that is not.
  await store.addAll(pages.map((url) => new Request(url, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function activate() {
  const store = await cache();
  for (const request of await store.keys()) {
    if (![...pages, ...always, ...ifUsed].includes(request.url)) await store.delete(request);
  }
  await self.clients.claim();
}

async function page(request, file) {
  const fresh = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  const old = await (await cache()).match(file, { ignoreVary: true });
  if (!old) return fresh;
  const late = new Promise((done) => setTimeout(done, PATIENCE_MS));
  const response = await Promise.race([fresh, late]).catch(() => {});
  if (response && response.status < 500) return response;
  // A page finds its files from its folder, so the slash that a server would add matters.
  const url = new URL(request.url);
  if (/(\/|\.html)$/.test(url.pathname)) return old;
  url.pathname += "/";
  return Response.redirect(url);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => ifUsed.includes(event.data) && event.waitUntil(kept(event.data)));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const file = request.url.replace(/[?#].*/, "").replace(/(\/|\/index\.html)?$/, "/index.html");
  if (request.mode === "navigate" && pages.includes(file)) event.respondWith(page(request, file));
  else if (always.includes(request.url) || ifUsed.includes(request.url)) event.respondWith(kept(request.url));
});
