// The open item: its question, one or two answers beside the key, and every model's answer.

let openEntry = null; // {entries, position}

const isAnswer = (state) => (answer) =>
  answer.row.model === state.of && answer.repeat === (state.repeat ?? 1) - 1;

// Where the open item stands in the list. Another model's answer to it keeps that place.
function positionOf(entries, state) {
  const isOpen = ({ item }) => item.id === state.item && item.task.name === (state.in ?? item.task.name);
  const exact = entries.findIndex((entry) => isOpen(entry) && entry.shown.some(isAnswer(state)));
  return exact >= 0 ? exact : entries.findIndex(isOpen);
}

async function openReader({ entries, search }, position, state, isCurrent) {
  const { item, shown: listed } = entries[position];
  const chosen = item.answers.find(isAnswer(state));
  // A link to an answer that this report lacks must not open another in its place.
  const shown = chosen ? [chosen] : state.of ? [] : listed;
  openEntry = { entries, position };
  const content = await itemContent(item, shown, search);
  if (!isCurrent()) return;
  const lacking = state.of && !chosen && `This report has no answer of “${state.of}”${state.repeat ? ` in repeat ${state.repeat}` : ""} to this item.`;
  fill(byId("reader-title"), item.task.title, small(whereItIs(item).join(" · ")));
  fill(byId("position"), `${figure(position + 1)} of ${figure(entries.length)}`);
  byId("previous").ariaDisabled = String(position === 0);
  byId("next").ariaDisabled = String(position === entries.length - 1);
  fill(byId("reading"), lacking && warning(lacking), content);
  const hasFocus = byId("reader").open && byId("reader").contains(document.activeElement);
  if (!byId("reader").open) byId("reader").showModal();
  if (!hasFocus) byId("reading").focus();
  byId("reading").scrollTop = 0;
  if (search) await showHits(search);
}

async function itemContent(item, shown, search) {
  const number = shown[0]?.view ?? item.view;
  const view = await packedValueOrNull("items", number);
  const [question, key] = await Promise.all([view?.question ?? [], view?.key ?? []].map((parts) => drawnParts(parts, search)));
  const answers = await Promise.all(shown.map((answer) => answerContent(answer, shown, search)));
  const slices = Object.entries(item.slices).map(([name, value]) => `${spaced(name)}: ${value}`);
  const keyCard = key.length > 0 && html("section", { class: "card key" }, html("h3", {}, "Answer key"), key);
  const first = shown[0] ?? item.answers.find((answer) => answer.view === number);
  const isShuffled = item.answers.some((answer) => answer.view !== number);
  const whose = present([first.row.model, repeatName(first)]).join(", ");
  return [
    html("section", { class: "question" }, view ? question : missing("This item is"), html("small", { class: "slices" }, slices.join(" · "))),
    isShuffled && note(`The choices and the key are lettered as they were for ${whose}. Other answers had other orders, and keep their own letters.`),
    html("div", { class: `cards of-${shown.length}` }, answers.map(({ card }) => card), keyCard),
    html("div", { class: "replies" }, answers.map(({ reply }) => reply)),
    everyAnswer(item, shown),
  ];
}

// Words that only a source holds, such as \frac, are shown there.
async function showHits(search) {
  const mark = () => {
    const blocks = byId("reading").querySelectorAll(":is(.rendered, .part > pre, .source + div > pre, figcaption, .slices, .reason, .diagnosis):not(.request *, .rendered *)");
    for (const block of blocks) markHits(block, search);
    return byId("reading").querySelector(".hit");
  };
  let first = mark();
  if (!first) {
    for (const button of byId("reading").querySelectorAll(".source")) if (holds(search, sources.get(button))) button.click();
    first = mark();
  }
  await Promise.allSettled([...byId("reading").querySelectorAll("img")].map((image) => image.decode()));
  first?.scrollIntoView({ block: "center", inline: "nearest" });
}

function everyAnswer(item, shown) {
  const line = (answer) =>
    html(
      "tr",
      { "aria-current": shown.includes(answer) && "true" },
      html("td", {}, html("a", { href: addressWith(openedAt(answer)) }, rowName(answer.row)), small(repeatName(answer))),
      html("td", {}, verdictLabel(answer)),
      html("td", {}, answerLabel(answer)),
    );
  const headings = ["Model", "Outcome", "Answer"].map((name) => html("th", { scope: "col" }, name));
  return html(
    "section",
    { id: "every-answer" },
    html("h3", {}, "Every answer to this item"),
    html("table", { class: "list across" }, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, item.answers.map(line))),
  );
}

// The list is left at the page of the last item read, with the focus on that item.
async function closeReader() {
  const { position } = openEntry;
  await go(listAddress({ page: pageOf(position) > 1 && pageOf(position) }));
  byId("matches").querySelectorAll(".list tbody tr")[position % PAGE_SIZE]?.querySelector("a").focus();
}

function stepReader(step) {
  const entry = openEntry.entries[openEntry.position + step];
  if (!entry) return;
  openEntry.position += step;
  go(openingAddress(entry), { replace: true });
}

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End"];

function operateReader() {
  const reader = byId("reader");
  for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
    byId(id).addEventListener("click", ({ detail: clicks }) => {
      // After the mouse, the space bar should scroll, and not press the button again.
      if (clicks) byId("reading").focus();
      stepReader(step);
    });
  }
  byId("close").addEventListener("click", closeReader);
  reader.addEventListener("cancel", closeReader);
  // Not a click, which a selection that is dragged outside also ends with.
  reader.addEventListener("pointerdown", (event) => {
    if (event.target === reader) closeReader();
  });
  addEventListener("keydown", (event) => {
    if (!reader.open || hasModifier(event)) return;
    // The browser scrolls what has the focus.
    if (SCROLL_KEYS.includes(event.key) && !byId("reading").contains(document.activeElement)) byId("reading").focus();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stepReader(step);
  });
}

// One answer: a card with its verdict, and below that its request and its reply.

async function answerContent(answer, shown, search) {
  const [source, typeset] = await Promise.all(["replies", "typeset"].map((collection) => packedValueOrNull(collection, answer.number)));
  const inTwoTasks = shown.some(({ row }) => row.task !== answer.row.task);
  const remark = present([inTwoTasks && answer.row.task.title, repeatName(answer)]).join(" · ");
  const card = html(
    "section",
    { class: "card" },
    html("h3", {}, rowLink(answer.row), small(remark), html("span", { class: "verdict" }, verdictLabel(answer))),
    typeset ? await drawnParts(typeset.parts, search) : answerLabel(answer),
    source && html("p", { class: "reason" }, source.reason),
    source?.diagnosis && html("p", { class: "diagnosis" }, `Diagnosis, from the reply's words: ${source.diagnosis}.`),
    ["no_answer", "unanswered", "undecided"].includes(answer.outcome) && small(index.meanings[answer.outcome]),
    source && review(answer, source, typeset?.judge, search),
  );
  const turns = await drawnMessages(typeset?.turns ?? [], search);
  const titled = (title) => html("h3", {}, title, shown.length > 1 && [" of ", rowName(answer.row), small(remark)]);
  const heading = titled(turns.length ? "Last reply" : "Reply");
  const reply = source ? source.reply !== null && [heading, replyBody(source, typeset ?? {}, search)] : [heading, missing("This reply is")];
  const whose = shown.length > 1 && ` of ${present([answer.row.model, remark]).join(", ")}`;
  const request = source && [await requestFold(answer, source, whose), await judgeRequestFold(source.judge?.request)];
  return { card, reply: html("section", { class: "reply" }, request, turns.length > 0 && [titled("Earlier turns"), turns], reply) };
}

const LONG_JUDGEMENT = 1000; // characters

// Who else had a say in the verdict, and what the judge wrote.
function review({ by, traits }, { judge, ruleOutcome }, markup, search) {
  const rules = ruleOutcome ? ` The rules said: ${spaced(ruleOutcome)}.` : "";
  const said = (text) => html("p", { class: "review" }, text);
  if (by === "override") return said(`This verdict is from the file of corrections.${rules}`);
  if (!judge && by !== "judge") return null;
  const who = judge?.model ? `the judge, ${judge.model}` : "the judge, a model";
  if (judge?.reply === null) return said(`This answer was meant for ${who}, who was never reached. It earns no point until then.`);
  const unsettled =
    traits.judge?.[0] === "not judged"
      ? `This answer earns no point yet: ${who}, did not finish its reply.`
      : `The rules' verdict stands: ${who}, gave no clear verdict.`;
  return [
    said(by === "judge" ? `This verdict is from ${who}.${rules}` : unsettled),
    judge && judgeReply(judge.reply, markup, search),
  ];
}

function judgeReply(text, markup, search) {
  const isLong = text.length > LONG_JUDGEMENT;
  return [
    html("h4", {}, "The judge's reply ", isLong && small(`${figure(text.length)} characters; scroll for the rest`)),
    html("div", { class: isLong ? "part judge long" : "part judge", tabindex: 0 }, text ? withSource(markup, text, search) : small("It has no text.")),
  ];
}

// The verdict on a reply that got feedback or a reprompt.
function earlierVerdict({ outcome, reason, judged }, search) {
  const remark = outcome === "correct" && small("Feedback goes by the rules alone, so it was still sent.");
  const replies = judged.map(({ source, html: markup }) => judgeReply(source, markup, search));
  return html("div", { class: "try" }, html("p", {}, outcomeLabel(outcome), reason && ` · ${reason}`), remark, replies);
}

const NOT_SENT = {
  imported: "This answer was imported. Its request is put together from its source's prompt, and matchbox did not send it.",
  people: "People saw this on a sheet.",
  baseline: "A baseline is a program. It was given this request, and nothing was sent.",
};
const openRequests = {}; // by kind: a fold stays as it is from one answer to the next

function requestBox(kind, title, ...content) {
  const ontoggle = ({ target }) => (openRequests[kind] = target.open);
  return html("details", { class: `request ${kind}`, open: Boolean(openRequests[kind]) && "", ontoggle }, html("summary", {}, title), content);
}

async function judgeRequestFold(number) {
  if (number == null) return null;
  const request = await packedValueOrNull("requests", number);
  const content = request ? [factList(Object.entries(request.settings)), await drawnMessages(request.messages)] : missing("This request is");
  return requestBox("of-judge", "The judge's request", content);
}

async function requestFold({ row }, { request, tools, examples, parameters }, whose) {
  const setup = await setupOf(row);
  const lists = await Promise.all([tools, examples, request].map((number) => (number === null ? [] : packedValueOrNull("requests", number))));
  const settings = { ...setup, Parameters: parameters ? [parameters, small(`The row's own are: ${setup.Parameters}.`)] : setup.Parameters };
  const labels = ["Model asked", "Endpoint", "API", "Parameters", "Worked examples", "System prompt", request === null && "Prompt text"];
  return requestBox(
    "of-row",
    ["Request", whose],
    request !== null && row.kind in NOT_SENT && note(NOT_SENT[row.kind]),
    factList(labels.map((label) => [label, settings[label]])),
    lists.includes(null) ? missing("This request is") : await drawnMessages(lists.flat()),
  );
}

const drawnMessages = (messages, search) => Promise.all(messages.map((message) => drawnMessage(message, search)));

async function drawnMessage(message, search) {
  const { title, parts, reasoning = [], outcome, remark } = message;
  const thinking = await drawnParts(reasoning, search);
  const hasHit = reasoning.some(({ source }, n) => holds(search, source) || holds(search, thinking[n].textContent));
  return html(
    "div",
    { class: "message" },
    html("h4", {}, title),
    thinking.length > 0 && html("details", { class: "reasoning", open: hasHit && "" }, html("summary", {}, "Reasoning"), thinking),
    await drawnParts(parts, search),
    small(remark),
    outcome && earlierVerdict(message, search),
  );
}

function replyBody(source, typeset, search) {
  const reasoning = present([source.reasoning, typeset.thinking]).join("\n\n");
  const content = () => html("div", { class: "part" }, withSource(typeset.reasoning, reasoning, search));
  // It can be far longer than the reply, so it is built only if it is opened.
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(content());
  const hasHit = holds(search, reasoning) || holds(search, source.shown.reasoning);
  return [
    reasoning && html("details", { class: "reasoning", ontoggle, open: hasHit && "" }, html("summary", {}, "Reasoning"), hasHit && content()),
    html("div", { class: "part said" }, source.reply ? withSource(typeset.reply, source.reply, search) : small("The reply has no text.")),
    small(source.facts.join(" · ")),
  ];
}

// The parts that a benchmark's views and a request's messages are made of.

// Laying out megabytes of text takes seconds, so the rest waits for a click.
const LONGEST_AT_ONCE = 30000;
const sources = new WeakMap(); // by the button that shows each

const drawnParts = (parts, search) => Promise.all(parts.map((part) => drawnPart(part, search)));

async function drawnPart(part, search) {
  const caption = part.caption && html("figcaption", {}, part.caption);
  return html("figure", { class: `part ${part.kind}` }, await partContent(part, search), caption);
}

async function partContent({ kind, source, html: markup, caption, picture, leastWidth }, search) {
  if (kind === "drawing") return html("div", { role: "img", "aria-label": caption }, sanitised(markup));
  if (kind !== "image") return withSource(markup, source, search);
  const src = await packedValueOrNull("pictures", picture);
  return src ? zoomable(src, caption || "The item's picture", leastWidth) : missing("This picture is");
}

// A picture is seen whole. A click enlarges it until it is legible, and then it scrolls.
function zoomable(src, alt, leastWidth) {
  const onclick = () => {
    const isEnlarged = image.classList.toggle("enlarged");
    button.ariaPressed = String(isEnlarged);
    image.style.width = isEnlarged && leastWidth > box.clientWidth ? `${leastWidth}px` : "";
  };
  const image = html("img", { src, alt, onclick });
  const button = html("button", { type: "button", class: "zoom", "aria-pressed": "false", onclick }, "Enlarge");
  const box = html("div", { class: "scrolls" }, image);
  const isShrunk = () => image.clientWidth < image.naturalWidth || image.clientHeight < image.naturalHeight;
  new ResizeObserver(() => (button.hidden = !isShrunk() && button.ariaPressed !== "true")).observe(image);
  return [box, button];
}

// Text that was not rendered is shown as its source.
function withSource(markup, source, search) {
  if (markup == null) return verbatim(source, search);
  const rendered = html("div", { class: "rendered" }, sanitised(markup));
  const shown = html("div", {}, rendered);
  const onclick = () => {
    const asSource = button.ariaPressed !== "true";
    button.ariaPressed = String(asSource);
    fill(shown, asSource ? verbatim(source, search) : rendered);
  };
  const button = html("button", { type: "button", class: "source", "aria-pressed": "false", onclick }, "Source");
  sources.set(button, source);
  return [button, shown];
}

function verbatim(text, search) {
  const start = text.slice(0, LONGEST_AT_ONCE);
  if (start === text || (holds(search, text) && !holds(search, start))) return html("pre", {}, text);
  const block = html("pre", {}, start);
  const onclick = ({ target }) => {
    block.textContent = text;
    target.remove();
  };
  return [block, html("button", { type: "button", onclick }, `Show all ${figure(text.length)} characters`)];
}
