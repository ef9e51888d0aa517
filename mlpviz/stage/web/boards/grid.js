// How the lanes' cards share the screen.

const GAP = 8;
// What a card adds around its picture, what it can do without, and what a third line of its name takes.
const CHROME = { across: 14, down: 100, squeezed: 18, tiny: 10 };
const TINY = 160;
const ROOMY = 230; // a card this wide has room for a long name
const NARROWEST = 115; // and one this wide for a short name and its score
const PHONE = 500;
const LEAST = { toFit: 100, scrolling: 150, onPhone: 190 }; // a picture's width: smaller only to keep all in sight
const [USUAL_TOP, TOOLS] = [212, 38]; // the height of what is above the cards, and below them

/** How far down its page an element lies, however that is scrolled. In a notebook the page is the widget. */
function depth(element) {
  let top = element.getBoundingClientRect().top;
  const page = element.closest(".mv-app");
  if (page) return top - page.getBoundingClientRect().top;
  for (let outer = element; outer; outer = outer.parentElement) top += outer.scrollTop;
  return top;
}

/** The grid with the largest pictures that are all in sight. It keeps an experiment's rows and columns if they fit. */
function bestGrid(scene, width, height, aspect, chrome) {
  const [count, phone] = [scene.lanes.length, width < PHONE];
  const fit = (columns) => {
    const rows = Math.ceil(count / columns);
    const across = (width - GAP * (columns - 1)) / columns - CHROME.across;
    const room = (tall) => ((tall - GAP * (rows - 1)) / rows - chrome - (across < TINY) * CHROME.tiny) * aspect;
    const inSight = !phone && across >= NARROWEST && room(height) >= LEAST.toFit;
    const least = inSight ? LEAST.toFit : phone ? LEAST.onPhone : LEAST.scrolling;
    const size = Math.floor(Math.min(across, Math.max(room(height - TOOLS), least)));
    return { columns, rows, size, inSight, card: Math.floor(Math.min(across, Math.max(size, ROOMY))) };
  };
  const inSight = [1, 2, 3, 4].map((rows) => fit(Math.ceil(count / rows))).filter((grid) => grid.inSight);
  const largest = inSight.reduce((best, grid) => (grid.size > 1.05 * best.size ? grid : best), inSight[0]);
  if (scene.columns !== count) {
    const grids = [fit(scene.columns), { ...fit(count / scene.columns), turned: true }];
    const kept = grids.find((grid) => grid.inSight);
    if (largest && !(kept?.size >= Math.min(130, largest.size / 1.4))) return largest;
    return kept ?? grids.find(({ size }) => size >= 130) ?? fit(Math.max(2, Math.floor(width / 170)));
  }
  if (count <= 3 && fit(count).size >= 140) return fit(count);
  if (phone) return fit(Math.min(count, 2));
  const fewestRows = Math.ceil(count / Math.floor((width + GAP) / (NARROWEST + CHROME.across + GAP)));
  return largest ?? fit(Math.ceil(count / fewestRows));
}

/** `aspect` is a picture's width over its height, and `caption()` the height of the words under it. */
export function arrangeCards(grid, scene, { aspect = 1, caption = () => 0 }) {
  const width = grid.parentElement.clientWidth;
  const low = innerHeight < 780 && innerWidth > 900; // a projector
  const height = innerHeight - (innerWidth > 900 ? depth(grid) : USUAL_TOP);
  const chrome = CHROME.down + caption() - low * CHROME.squeezed;
  const { columns, rows, size, card, turned } = bestGrid(scene, width, height, aspect, chrome);
  grid.style.gridTemplate = `repeat(${rows}, auto) / repeat(${columns}, ${card + CHROME.across}px)`;
  grid.style.gridAutoFlow = turned ? "column" : "row";
  grid.style.setProperty("--size", `${size}px`);
  grid.classList.toggle("mv-short", low);
  grid.classList.toggle("mv-tiny", card < TINY);
  grid.classList.toggle("mv-small", card < 205);
}
