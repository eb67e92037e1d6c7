// Draw the page from its address. This script comes last, and starts the others.

const VIEWS = {
  answers: { title: "Answers", introduction: "Every answer, with its request, its verdict and the whole reply.", listing: answerListing },
  items: { title: "Items", introduction: "Each item across all models, or across one model's repeats.", listing: itemListing },
  compare: { title: "Compare", introduction: "Two models side by side on the same items, or one model in two tasks.", listing: pairListing },
  setup: { introduction: "What this row was asked, and how. Each of its answers also shows its own request." },
  scores: {},
};

let drawings = 0;
let drawnPlace = null;
let lastList = {};

// `movement` is "arrive" by a link, "return" by Back or a reload, or "stay".
async function draw(movement) {
  const [state, drawing, saved] = [currentState(), ++drawings, history.state];
  const isCurrent = () => drawing === drawings;
  const view = viewOf(state);
  const moved = state.place !== drawnPlace;
  document.body.ariaBusy = "true";
  keepArrangement(state);
  showView(state, view, moved);
  if (view === "scores") showScores(state);
  else await (view === "setup" ? showSetup : showList)(state, isCurrent).catch((error) => isCurrent() && showUnknown(error));
  if (!isCurrent()) return;
  drawnPlace = state.place;
  markAllScrolling();
  if (movement === "return" && saved?.focus) {
    if (!restorePosition(saved)) focusHeading(state);
  } else if (movement !== "stay" && (moved || !VIEWS[view].listing)) {
    if (view === "scores" && sectionOf(state)) sectionOf(state).scrollIntoView();
    else scrollTo(0, 0);
    focusHeading(state);
  }
  document.body.ariaBusy = "false";
}

function showView(state, view, moved) {
  const { title = view === "setup" && state.model, introduction, listing } = VIEWS[view];
  byId("scores").hidden = view !== "scores";
  byId("listing").hidden = view === "scores";
  byId("filters").hidden = !listing;
  if (!listing || !state.item) byId("reader").close();
  if (moved) fill(byId("matches"));
  fill(byId("listing-title"), title);
  fill(byId("listing-introduction"), introduction);
  const isUnknown = view === "scores" && state.place !== "scores" && !sectionOf(state);
  fill(byId("unknown-section"), isUnknown && warning(`This report has no section “${state.place}”.`));
  document.title = present([state.item, title, "matchbox report"]).join(" · ");
  // The task goes along from one view to the next.
  const task = state.task ?? state.place.match(/^task\/(.*)/)?.[1];
  for (const link of byId("views").children) {
    const place = link.dataset.view;
    link.ariaCurrent = place === view ? "page" : null;
    link.href = place !== "scores" ? addressOf({ place, task }) : task ? `#task/${task}` : "#scores";
  }
}

const sectionOf = ({ place }) => [...byId("scores").children].find(({ id }) => id === place);

function focusHeading(state) {
  const heading = viewOf(state) === "scores" ? (sectionOf(state)?.querySelector("h2") ?? byId("scores")) : byId("listing-title");
  if (!byId("reader").open) heading.focus({ preventScroll: true });
}

async function showList(state, isCurrent) {
  // Stepping through a list, or turning its pages, need not filter it again.
  const address = addressOf({ ...state, ...OPENED, page: null });
  if (lastList.address !== address) {
    const listing = await VIEWS[state.place].listing(state);
    if (!isCurrent()) return;
    lastList = {};
    showFilters(state, listing.choices);
    const { entries: found, ...searched } = await matching(listing, state, (share) => {
      if (isCurrent()) fill(byId("matches"), html("p", { class: "empty" }, "Searching… ", html("progress", { value: share })));
      return isCurrent();
    });
    if (!isCurrent()) return;
    const entries = inOrder({ ...listing, entries: found.filter(listing.shows ?? Boolean) }, state.sort);
    lastList = { address, listing, found, entries, ...searched };
  }
  const list = lastList;
  const position = state.item ? positionOf(list.entries, state) : -1;
  const page = await listPage(list.listing, list.entries, state, position, list.search);
  if (!isCurrent()) return;
  const focused = document.activeElement.id;
  fill(
    byId("matches"),
    list.unread > 0 && missing(`${counted(list.unread, "answer")} could not be searched. They are`),
    state.item && position < 0 && warning(`This list has no item “${state.item}”.`),
    list.isId && note(`“${state.q.trim()}” is an item's id. `, html("a", { href: listAddress({ text: "1" }) }, "Search for it as text")),
    list.listing.summary(list.found),
    page,
  );
  if (focused) byId(focused)?.focus({ preventScroll: true });
  if (position >= 0) await openReader(list, position, state, isCurrent);
  else byId("reader").close();
}

function showUnknown(error) {
  if (!(error instanceof UnknownAddress)) throw error;
  lastList = {};
  byId("reader").close();
  showFilters(currentState(), error.choices ?? [taskChoice(currentState())]);
  fill(byId("matches"), warning(error.message));
}

// Mark what scrolls sideways, and on which side there is more.

function markScrolling(boxes) {
  // All are measured before any is marked, so that the page is laid out once.
  const sides = boxes.map(({ scrollLeft, scrollWidth, clientWidth }) =>
    present([scrollLeft > 2 && "left", scrollWidth - clientWidth - scrollLeft > 2 && "right"]),
  );
  boxes.forEach((box, n) => (box.dataset.more = sides[n].join(" ")));
}

function markAllScrolling() {
  const boxes = document.querySelectorAll(":is(main > :not([hidden]), dialog[open]) .scrolls");
  markScrolling([...boxes].filter((box) => box.checkVisibility()));
}

function watchScrolling() {
  addEventListener("scroll", ({ target }) => target.matches?.(".scrolls") && markScrolling([target]), true);
  // Any of these can bring something wide into sight.
  const markSoon = () => requestAnimationFrame(markAllScrolling);
  for (const event of ["toggle", "load", "click"]) document.addEventListener(event, markSoon, true);
  addEventListener("resize", markSoon);
}

followAddress();
operateScores();
operateReader();
watchScrolling();
watchPrinting();
addEventListener("resize", placeNames);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
draw("return");
