// The page's one piece of state is its address: #place?key=value&key=value. links.py writes these
// too. A place is a list (answers, items, compare), or a section of the scores.

const OPENED = { item: null, in: null, of: null, repeat: null };

function currentState() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), place: place || "scores" };
}

function addressOf({ place, ...settings }) {
  const given = Object.entries(settings).filter(([, value]) => value != null && value !== false);
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");
  return `#${place}${query && "?"}${query}`;
}

const addressWith = (changes) => addressOf({ ...currentState(), ...changes });

// Another choice of answers starts from its first page, with none open.
const listAddress = (changes) => addressWith({ ...OPENED, page: null, ...changes });

function rememberScroll() {
  history.replaceState({ scrollY }, "");
}

// With `replace`, Back skips this step: each letter of a search, each item stepped through.
// With `stay`, the page does not scroll to its new place.
function go(address, { replace = false, stay = false } = {}) {
  rememberScroll();
  if (replace) history.replaceState(history.state, "", address);
  else if (address !== location.hash) history.pushState(null, "", address);
  return draw(stay ? "stay" : "arrive");
}

function followAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => draw("return"));
  let resting;
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(rememberScroll, 150);
  });
  addEventListener("click", (event) => {
    if (hasModifier(event)) return;
    // A line of a list acts as its first link, unless the click ends a selection.
    const line = getSelection().isCollapsed && event.target.closest(".list tbody tr");
    const link = event.target.closest("a[href^='#']") ?? (line && line.querySelector("a"));
    if (!link) return;
    event.preventDefault();
    go(link.getAttribute("href"));
  });
}

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
