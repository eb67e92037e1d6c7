// The list of answers, of one task or of all.

// By their keys in the address. lists.py gives each answer its values.
const TRAITS = {
  diagnosis: "Diagnosis",
  confusion: "Misreading",
  judge: "Judge",
  rules: "By rules",
  try: "Correct by try",
  used: "Used",
  turns: "Turns",
  calls: "Tool calls",
};

async function answerListing(state) {
  if (state.tasks && !index.summary) throw new UnknownAddress("This report has no summary.");
  const names = state.task ? [state.task] : state.tasks ? index.summary.tasks : index.tasks.map((task) => task.name);
  const tasks = await Promise.all(names.map(loadTask));
  const items = tasks.flatMap((task) => task.items);
  const answers = items.flatMap((item) => item.answers);
  const rows = tasks.flatMap((task) => task.rows);
  const outcomes = anyOf(["correct", "not_correct", ...answers.map(({ outcome }) => outcome)], spaced);
  const wanted = (answer) =>
    (!state.model || answer.row.model === state.model) &&
    Object.keys(TRAITS).every((key) => !state[key] || answer.traits[key]?.includes(state[key])) &&
    (!state.by || answer.by === state.by) &&
    (!state.outcome || (state.outcome === "not_correct" ? !isCorrect(answer) : answer.outcome === state.outcome));
  const reviewers = anyOf(answers.map(({ by }) => by));
  const traitChoice = ([key, label]) => {
    const values = anyOf(answers.flatMap(({ traits }) => traits[key] ?? []).sort());
    const isOffered = state.task && values.length > 1 && ["diagnosis", "judge", "used"].includes(key);
    return (state[key] || isOffered) && choice(state, key, label, values);
  };
  const choices = [
    taskChoice(state, [null, state.tasks ? "Those of the summary" : "All"]),
    choice(state, "model", "Model", anyOf(rows.map((row) => row.model))),
    choice(state, "outcome", "Outcome", outcomes),
    (state.by || reviewers.length > 2) && choice(state, "by", "Verdict by", reviewers),
    Object.entries(TRAITS).map(traitChoice),
    itemChoices(state, tasks.length === 1 ? tasks[0] : null),
  ];
  const own = rows.filter(({ model }) => model === state.model);
  if (state.model && !own.length) throw new UnknownAddress(`${state.task ? tasks[0].title : "This report"} has no model “${state.model}”.`, choices);
  const standings = own.length === 1 && (await packedValue("lists", own[0].task.standings));
  const owned = answers.filter(({ row }) => !state.model || row.model === state.model);
  const hasTurns = state.model && owned.some(({ traits }) => traits.turns);
  return {
    tasks,
    choices,
    noun: "answer",
    entries: items.filter(itemFilter(state)).flatMap((item) => item.answers.filter(wanted).map(answerEntry)),
    columns: present([...ANSWER_COLUMNS, owned.some(({ usage }) => usage) && SPENDING_COLUMN, hasTurns && TURNS_COLUMN]),
    summary: (entries) => {
      const listed = entries.map(({ shown: [answer] }) => answer);
      return [
        own.length > 0 && listed.length > 0 && working(state, own, listed, standings),
        outcomeTally(listed),
        Object.hasOwn(index.meanings, state.outcome) && note(index.meanings[state.outcome]),
        state.rules && note("These are the answers that the rules accepted. Each shows its last verdict, which may be the judge's or an override's."),
        state.q && state.task && index.tasks.length > 1 && note(html("a", { href: addressOf({ place: "answers", q: state.q }) }, "Search every task")),
      ];
    },
  };
}

const openedAt = ({ row, repeat }) => ({ of: row.model, repeat: row.repeats > 1 && repeat + 1 });

function answerEntry(answer) {
  const answers = [answer];
  return { item: answer.item, answers, shown: answers, opened: openedAt(answer) };
}

const answerColumn = (name, key, cell) => ({ name, key: ({ shown }) => key(shown[0]), cell: ({ shown }) => cell(shown[0]) });

const ANSWER_COLUMNS = [
  ITEM_COLUMN,
  answerColumn("Model", ({ row }) => row.model, (answer) => [currentState().model ? answer.row.model : rowName(answer.row), small(repeatName(answer))]),
  answerColumn("Outcome", ({ outcome }) => outcome, (answer) => [verdictLabel(answer), answer.traits.diagnosis && small(`diagnosis: ${answer.traits.diagnosis.at(-1)}`)]),
  answerColumn("Answer", ({ extracted, label }) => extracted && label, answerLabel),
];

const SPENDING_COLUMN = answerColumn(
  "Output",
  (answer) => tokens(answer, "output_tokens"),
  (answer) => [answer.usage && small(counted(tokens(answer, "output_tokens"), "token")), answer.cost !== null && small(dollars(answer.cost))],
);

const TURNS_COLUMN = answerColumn(
  "Turns",
  ({ traits }) => Number(traits.turns),
  ({ traits: { turns, calls } }) => [turns && small(counted(Number(turns), "turn")), calls > 0 && small(counted(Number(calls), "tool call"))],
);

// `rows` are one model's. An accuracy among answers chosen by their verdicts or words would mean nothing.
function working(state, rows, answers, standings) {
  const isFair = !["outcome", "by", "q", ...Object.keys(TRAITS)].some((key) => state[key]);
  const isWhole = answers.length === sum(rows.map(({ answered }) => answered));
  const [row] = rows;
  let worked = {};
  if (isFair && state.tasks) worked = meanWorking(row.model, answers, isWhole);
  else if (isFair && rows.length === 1) {
    worked = state.around ? dropWorking(state.around, answers) : scoreWorking(row, answers, isWhole, isWhole && standings?.[row.position]);
  }
  const name = html("a", { href: addressOf({ place: "setup", task: state.task, model: row.model }) }, row.model);
  const tags = [...new Set(rows.flatMap((own) => own.tags))];
  return [
    html("p", { class: worked.finding && "finding" }, rowName({ tags }, [name, worked.finding])),
    worked.parts,
    html("div", { class: "working" }, factList([...(worked.facts ?? []), ...spendingFacts(answers, isFair)])),
  ];
}

function outcomeTally(answers) {
  const groups = [...Map.groupBy(answers, ({ outcome }) => outcome)];
  groups.sort(([a, first], [b, second]) => (b === "correct") - (a === "correct") || second.length - first.length);
  const link = ([outcome, group]) =>
    html("a", { href: listAddress({ outcome }), title: index.meanings[outcome] }, swatch(outcome), `${figure(group.length)} ${spaced(outcome)}`);
  return html("p", { class: "legend tally" }, groups.map(link));
}
