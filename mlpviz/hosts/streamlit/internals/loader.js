// Inlined by __init__.py, which fills in the names. The app's root is found from Streamlit's own script.
export default async function (component) {
  const root = new URL("../../", document.querySelector('script[src*="static/js/"]').src);
  const folder = (name) => `${root}component/${name}/`;
  const places = { root, stage: folder("__STAGE__"), plotly: folder("__PLOTLY__") };
  const modules = [`${folder("__HOST__")}carrier.js`, `${folder("__INTERNALS__")}page.js`, `${places.stage}address.js`];
  // The race's own modules are fetched alongside, or each would wait for the one that asks for it.
  modules.push(`${places.stage}stage.js`, `${places.stage}boards/maps.js`);
  const [{ carry }, page, { Address }] = await Promise.all(modules.map((url) => import(url)));
  return carry(component, places, page, Address);
}
