// Inlined by components.py, which fills in the names. The app's root is found from Streamlit's own script.
export default async function (component) {
  const root = new URL("../../component/", document.querySelector('script[src*="static/js/"]').src);
  globalThis.mlpvizPlotlyUrl = `${root}__PLOTLY__/plotly.min.js`;
  const [dom, module] = await Promise.all(["dom", "__MODULE__"].map((name) => import(`${root}__STATIC__/${name}.js`)));
  return dom.host(component, module.default);
}
