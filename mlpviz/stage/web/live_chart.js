// The component behind ui/chart.py.
import { Chart } from "./chart.js";
import { el } from "./dom.js";
import { inOrder } from "./wire.js";

export default function mount(root, send) {
  const holder = el("div", { role: "img" });
  root.append(holder);
  const chart = new Chart(holder, ({ customdata }) => customdata != null && send.trigger("clicked", customdata));
  return {
    update: inOrder(([{ figure, height, alt }]) => {
      holder.style.height = `${height - 4}px`;
      holder.setAttribute("aria-label", alt);
      return chart.show(figure);
    }),
    close: () => chart.close(),
  };
}
