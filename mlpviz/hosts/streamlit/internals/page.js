// What our modules need to know of Streamlit's page, and the one thing that they take from it: the history.

const BUSY_AT_MOST_MS = 5000;
const app = () => document.querySelector('[data-testid="stApp"]');
let busySince;

export const isConnected = () => app()?.dataset.testConnectionState === "CONNECTED";

/** Streamlit's own notice of a lost connection covers the page, where the pen and the brush still work. It is closed. */
export function onConnectionChange(heard) {
  const closeNotice = () =>
    document.querySelector('[data-testid="stDialog"]:not(:has([data-st-user-dialog])) [aria-label="Close"]')?.click();
  const notices = new MutationObserver(() => setTimeout(closeNotice));
  new MutationObserver(() => {
    if (isConnected()) notices.disconnect();
    else notices.observe(document.body, { childList: true, subtree: true });
    heard(isConnected());
  }).observe(app(), { attributeFilter: ["data-test-connection-state"] });
}

/**
 * Whether Streamlit is still running the page. A fragment's message that reaches the server just as a run ends makes it
 * drop the rest of that run's output, such as half the sidebar. If the run's end is never heard of, this gives up.
 */
export function isRunning() {
  const state = app()?.dataset.testScriptState;
  const now = performance.now();
  busySince = state === "running" || state === "rerunRequested" ? (busySince ?? now) : undefined;
  if (!(now - busySince > BUSY_AT_MOST_MS)) return busySince !== undefined;
  busySince = undefined;
  return false;
}

/**
 * Streamlit adds an entry for every change of the address, and sends the address that it last knew with every message,
 * so with two writers Back bounces. From here on it neither writes the history nor hears of it.
 */
export function takeHistory(onMove) {
  const writers = { push: history.pushState.bind(history), replace: history.replaceState.bind(history) };
  history.pushState = history.replaceState = () => {};
  const heard = (event) => {
    event.stopImmediatePropagation();
    onMove();
  };
  window.addEventListener("popstate", heard, true);
  return writers;
}
