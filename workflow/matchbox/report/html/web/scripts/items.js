// The list of items: across all models, or those behind one model's pass@k or majority vote.

const ITEM_KINDS = {
  all: { text: "All items", test: () => true },
  unsolved: {
    text: "No model solved",
    test: ({ solvers }) => solvers === 0,
    note: "Baselines and people are not counted beside models. An item can also be unsolved because it went unanswered.",
  },
  agreed: {
    text: "Same wrong answer",
    test: ({ agreeing }) => agreeing > 1,
    note: "Two or more models gave the same answer, and it earned no point. Where most agree, check the key.",
  },
};

async function itemListing(asked) {
  const state = { task: index.tasks[0].name, ...asked };
  const task = await loadTask(state.task);
  const items = task.items.filter(itemFilter(state));
  if (state.model) return repeatsListing(state, rowNamed(task, state.model), items);
  const kind = Object.hasOwn(ITEM_KINDS, state.show) ? ITEM_KINDS[state.show] : ITEM_KINDS.all;
  const entries = items.map(itemEntry);
  return {
    tasks: [task],
    noun: "item",
    choices: [taskChoice(state), task.rows.some(({ repeats }) => repeats > 1) && modelChoice(state, task), itemChoices(state, task)],
    entries: kind === ITEM_KINDS.agreed ? sortedBy(entries, ({ agreeing }) => agreeing, true) : entries,
    shows: kind.test,
    columns: itemColumns(task),
    summary: (entries) => [
      kindTiles(ITEM_KINDS, kind, entries),
      kind.note && note(kind.note),
      stripLegend("Each square is one answer. The models stand in the leaderboard's order, each with its repeats together:", entries),
    ],
  };
}

const modelChoice = (state, { rows }) => choice(state, "model", "Model", anyOf(rows.map(({ model }) => model)));

function itemEntry(item) {
  const counts = new Set(item.task.models);
  const modelsAmong = (answers) => new Set(answers.map(({ row }) => row).filter((row) => counts.has(row))).size;
  const agreed = item.answers.filter(({ number }) => item.agreed.includes(number));
  const solvers = modelsAmong(item.answers.filter(isCorrect));
  const strip = item.answers.filter(({ row }) => counts.has(row));
  return { item, answers: item.answers, shown: [], strip, agreed, solvers, agreeing: modelsAmong(agreed) };
}

const itemColumns = (task) => [
  ITEM_COLUMN,
  {
    name: "Solved by",
    title: "Solved by",
    key: ({ solvers }) => solvers,
    cell: ({ strip, solvers }) => [`${solvers} of ${task.models.length}`, outcomeStrip(strip)],
  },
  {
    name: "Shared wrong answer",
    title: "Shared wrong answer",
    key: ({ agreeing }) => agreeing || null,
    cell: ({ agreed, agreeing }) => agreeing > 0 && [answerLabel(agreed[0]), small(`from ${counted(agreeing, "model")}`)],
  },
];

const SOLVED = {
  any: ({ right }) => right > 0,
  vote: ({ vote }) => vote > 0,
};

function repeatsListing(state, row, items) {
  const entry = (item) => {
    const answers = answersOf(item, row);
    return { item, answers, shown: [], strip: answers, right: answers.filter(isCorrect).length, vote: row.votes[item.position] };
  };
  const entries = items.map(entry).filter(({ answers }) => answers.length);
  const hasVote = entries.some(({ vote }) => vote !== undefined);
  return {
    tasks: [row.task],
    noun: "item",
    choices: [
      taskChoice(state),
      modelChoice(state, row.task),
      choice(state, "solved", "Solved", [[null, "All items"], ["any", "In any repeat"], ...(hasVote ? [["vote", "By the vote"]] : [])]),
      itemChoices(state, row.task),
    ],
    entries,
    shows: Object.hasOwn(SOLVED, state.solved) ? SOLVED[state.solved] : undefined,
    columns: present([
      ITEM_COLUMN,
      { name: "Right", title: "Right", key: ({ right }) => right, cell: ({ right, answers }) => [`${right} of ${answers.length}`, outcomeStrip(answers)] },
      hasVote && { name: "Vote", title: "Vote", key: ({ vote }) => vote, cell: ({ vote }) => (vote === 1 ? "won" : vote ? `tied, 1/${Math.round(1 / vote)} of a point` : "lost") },
    ]),
    summary: (entries) =>
      entries.length > 0 && [
        html("p", { class: "finding" }, rowLink(row), state.solved === "vote" && hasVote ? voteFinding(entries) : passFinding(entries)),
        stripLegend("Each square is one repeat:", entries),
      ],
  };
}

function voteFinding(entries) {
  const votes = entries.map(({ vote }) => vote);
  const [won, tied] = [votes.filter((vote) => vote === 1).length, votes.filter((vote) => vote > 0 && vote < 1).length];
  const ties = tied ? ` and ties on ${figure(tied)}, which earn their share` : "";
  return ` wins the vote on ${figure(won)} of ${counted(votes.length, "item")}${ties}: ${percent(sum(votes) / votes.length)}.${missingRemark(entries)}`;
}

// The chance that k of an item's repeats, drawn at random, hold a right one.
function passFinding(entries) {
  const repeats = entries.reduce((least, { answers }) => Math.min(least, answers.length), Infinity);
  const allWrong = entries.map(() => 1);
  const passes = Array.from({ length: repeats }, (_, drawn) => {
    entries.forEach(({ right, answers: { length } }, n) => (allWrong[n] *= Math.max(length - right - drawn, 0) / (length - drawn)));
    return `pass@${drawn + 1} is ${percent(1 - sum(allWrong) / entries.length)}`;
  });
  const solved = entries.filter(SOLVED.any).length;
  return [
    ` is right at least once on ${figure(solved)} of ${counted(entries.length, "item")}.${missingRemark(entries)}`,
    entries[0].answers[0].row.hasPassAtK && small(` ${passes.join("; ")}.`),
  ];
}

const missingRemark = (entries) => (entries.some(({ answers }) => answers.some(isMissing)) ? " Missing answers count against it." : "");

// A row's repeats stand together.
function outcomeStrip(answers) {
  const square = (answer) => swatch(answer.outcome, present([answer.row.model, repeatName(answer), spaced(answer.outcome)]).join(", "));
  const rows = [...Map.groupBy(answers, ({ row }) => row).values()];
  const squares = rows.map((own) => (own.length > 1 ? html("span", { class: "repeats" }, own.map(square)) : square(own[0])));
  return html("span", { class: "strip" }, squares);
}

function stripLegend(text, entries) {
  const outcomes = new Set(entries.flatMap(({ strip }) => strip.map(({ outcome }) => outcome)));
  const shown = Object.keys(index.meanings).filter((outcome) => outcomes.has(outcome));
  return shown.length > 0 && html("p", { class: "legend notes" }, html("span", {}, text), shown.map(outcomeLabel));
}

// A count for each kind of entry, which is also the way to list that kind.
function kindTiles(kinds, chosen, entries) {
  const tile = ([show, kind]) =>
    html(
      "a",
      { href: listAddress({ show }), id: `show-${show}`, "aria-current": kind === chosen && "true" },
      html("b", {}, figure(entries.filter(kind.test).length)),
      kind.text,
    );
  return html("div", { class: "tiles" }, Object.entries(kinds).map(tile));
}
