// The links to the pages. They are real links, so that they also open in a new tab.
import { el, icon, useStyles } from "./dom.js";

const ICONS = {
  race: "M6 21V4h12l-3 4.500L18 13H6",
  digits: "M4 20l1-4.500L16.500 4 20 7.500 8.500 19zM14 6.500l3.500 3.500",
  inside: "M5 7l14 5-14 5M5 7h.01M5 17h.01M19 12h.01M12 4L5 7l7 13 7-8-7-8-7 13 7 3",
  sweep: "M3 15l5-7 6 4 7-8M3 20l6-3 5 2 7-5",
  lessons: "M12 6c-2-1.500-5-2-9-1.500V19c4-.5 7 0 9 1.500 2-1.500 5-2 9-1.500V4.500C17 4 14 4.500 12 6zm0 0v14",
};

export function navigation(root, go) {
  const bar = el("nav", { class: "mv-pages", "aria-label": "Pages", hidden: true });
  const remark = el("p", { class: "mv-pages-remark", role: "status" });
  root.append(bar, remark);
  useStyles("stage.css").then(() => (bar.hidden = false));
  const link = ({ name, path, title }, base) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      go(name);
    };
    const href = base ? new URL(path, base) : "#"; // a notebook's pages have no addresses
    return el("a", { href, "data-page": name, onclick }, icon(ICONS[name]), title);
  };
  return {
    remark: (text) => (remark.textContent = text),
    show({ pages, page } = {}, base) {
      if (!bar.children.length) bar.append(...(pages ?? []).map((each) => link(each, base)));
      for (const each of bar.children) each.ariaCurrent = each.dataset.page === page ? "page" : null;
    },
  };
}
