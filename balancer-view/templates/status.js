// Fetches the page again and again, and keeps the reader's place in it.

const INTERVAL_MS = 15_000;
const FOCUSABLE = "a, summary, [tabindex]";

/**
 * What names `element` in this version of the page and in the next: the nearest id, and its place
 * among its kind there.
 * @param {Element} element
 * @param {string} kind
 * @returns {() => Element | undefined} Finds its successor.
 */
function bookmark(element, kind) {
  const id = element.closest("[id]")?.id ?? "";
  const all = () => {
    const root = document.getElementById(id);
    return root ? [root, ...root.querySelectorAll(kind)] : [];
  };
  const index = all().indexOf(element);
  return () => all()[index];
}

/** @param {Element} old @param {Element} fresh */
function replaceKeepingPlace(old, fresh) {
  const active = document.activeElement;
  const focused = active && old.contains(active) ? bookmark(active, FOCUSABLE) : undefined;
  const details = [...old.querySelectorAll("details")].map((it) => ({
    find: bookmark(it, "details"),
    isOpen: it.open,
  }));
  const scrolled = [...old.querySelectorAll(".scroll")].map((it) => ({
    find: bookmark(it, ".scroll"),
    left: it.scrollLeft,
    top: it.scrollTop,
  }));
  old.replaceWith(fresh);
  for (const { find, isOpen } of details) find()?.toggleAttribute("open", isOpen);
  for (const { find, left, top } of scrolled) find()?.scrollTo(left, top);
  const successor = focused?.();
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

async function update() {
  // `fetch` refuses an address that has a password in it.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { signal: AbortSignal.timeout(INTERVAL_MS) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [old, fresh] = [document.querySelector("main"), page.querySelector("main")];
  if (!old || !fresh) throw new Error("another page came back");
  document.title = page.title;
  replaceKeepingPlace(old, fresh);
}

setInterval(async () => {
  const isSelecting = document.getSelection()?.type === "Range";
  if (document.hidden || isSelecting || !document.querySelector("#updates:checked")) return;
  const trouble = document.getElementById("trouble");
  try {
    await update();
    trouble?.replaceChildren();
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    trouble?.replaceChildren(`The service does not answer (${cause}), so this page is out of date.`);
  }
}, INTERVAL_MS);
