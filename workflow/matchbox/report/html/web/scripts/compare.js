// Two rows side by side on the same items: two models, or one model in two tasks.

async function pairListing(asked) {
  const task = await loadTask(asked.task ?? (index.tasks.find(({ rows }) => rows.length > 1) ?? index.tasks[0]).name);
  const otherTask = await loadTask(asked.versus_task ?? task.name);
  const model = asked.model ?? task.models[0].model;
  const rival = [...task.models, ...task.rows].find((row) => row.model !== model)?.model;
  const state = { ...asked, task: task.name, model, versus: asked.versus ?? (task === otherTask && rival ? rival : model) };
  const choices = pairChoices(state, task, otherTask);
  const [first, second] = [rowNamed(task, state.model, choices), rowNamed(otherTask, state.versus, choices)];
  const nameOf = (row) => (task === otherTask ? row.model : `${row.model} in ${row.task.title}`);
  const repeated = first.repeats > 1 || second.repeats > 1;
  const kinds = pairKinds(nameOf(first), nameOf(second), repeated);
  const kind = Object.hasOwn(kinds, state.show) ? kinds[state.show] : kinds.differ;
  const twins = new Map(otherTask.items.map((item) => [item.id, item]));
  const isShared = (item) => twins.has(item.id) && answersOf(item, first).length && answersOf(twins.get(item.id), second).length;
  const shared = task.items.filter(isShared);
  const findings = await packedValue("lists", task.findings);
  return {
    tasks: [task],
    choices,
    noun: "item",
    entries: shared.filter(itemFilter(state)).map((item) => pairEntry(answersOf(item, first), answersOf(twins.get(item.id), second))),
    shows: kind.test,
    columns: [ITEM_COLUMN, sideColumn("First", nameOf(first), 0), sideColumn("Second", nameOf(second), 1)],
    summary: (entries) => [
      pairFinding(first, second, findings),
      entries.length < shared.length && note("The test and the accuracies are of the whole task. The counts follow the filters."),
      html("p", { class: "sides" }, [first, second].map((row) => rowScore(row, nameOf(row)))),
      kindTiles(kinds, kind, entries),
      gapsNote(entries.filter(kinds.differ.test)),
      repeated && stripLegend("Each square is one repeat:", entries),
    ],
  };
}

// Every change names both models, so that neither changes unasked.
function pairChoices(state, task, otherTask) {
  const pair = { task: task.name, model: state.model, versus: state.versus };
  const isAcross = task !== otherTask;
  const names = ({ rows }) => rows.map(({ model }) => [model, model]);
  const others = task.related.map(taskNamed).filter(({ rows }) => rows.some((row) => row.model === state.model));
  const places = [[null, "No other task"], ...others.map(({ name, title }) => [name, title])];
  const onTask = (name) => ({ ...pair, task: name, versus_task: isAcross && (name === otherTask.name ? task.name : otherTask.name) });
  return [
    taskChoice(state, null, onTask),
    choice(state, "model", "Model", names(task), (model) => ({ ...pair, model, versus: isAcross ? model : pair.versus })),
    (!isAcross || state.versus !== state.model) && choice(state, "versus", "Against", names(otherTask), (versus) => ({ ...pair, versus })),
    (isAcross || others.length > 0) &&
      choice(state, "versus_task", isAcross ? "Against itself in" : "Or itself in", places, (name) => ({ ...pair, versus: name && state.model, versus_task: name })),
    itemChoices(state, task),
  ];
}

const pairKinds = (first, second, repeated) => ({
  differ: { text: "They differ", test: ({ lead }) => lead !== 0 },
  first: { text: repeated ? `${first} right more often` : `Only ${first} right`, test: ({ lead }) => lead > 0 },
  second: { text: repeated ? `${second} right more often` : `Only ${second} right`, test: ({ lead }) => lead < 0 },
  both: { text: "Both right", test: ({ answers }) => answers.every(isCorrect) },
  neither: {
    text: repeated ? "Both miss as often" : "Neither right",
    test: ({ lead, answers }) => lead === 0 && !answers.every(isCorrect),
  },
});

const shareCorrect = (answers) => shareOf(answers, isCorrect);

// Of repeats, it shows a right answer for the side that leads, and a miss for the other.
function pairEntry(...sides) {
  const lead = shareCorrect(sides[0]) - shareCorrect(sides[1]);
  const leads = [lead > 0, lead < 0];
  const shown = sides.map((side, n) => side.find((answer) => isCorrect(answer) === leads[n]) ?? side[0]);
  return { item: sides[0][0].item, answers: sides.flat(), strip: sides.flat(), sides, shown, lead };
}

const sideColumn = (name, title, side) => ({
  name,
  title,
  key: ({ sides }) => shareCorrect(sides[side]),
  cell: ({ sides, shown }) => [
    sides[side].length > 1
      ? [`${sides[side].filter(isCorrect).length} of ${sides[side].length} right`, outcomeStrip(sides[side])]
      : verdictLabel(shown[side]),
    answerLabel(shown[side]),
  ],
});

function pairFinding(first, second, findings) {
  const finding = (text) => html("p", { class: "finding" }, text);
  if (first === second) return finding("These are the same row. Choose two to compare.");
  if (first.task === second.task) {
    return [finding(findings[[first.position, second.position].sort((a, b) => a - b).join(" ")]), note(index.pValues)];
  }
  const text = first.model === second.model && findings[`${first.position} in ${second.task.name}`];
  if (!text) return finding("Across tasks, a model is tested only against itself, and only where the two tasks ask the same items.");
  return [finding(text), note("A negative loss is a gain. This p-value is for this one pair, and is not corrected for looking at several.")];
}

function rowScore(row, name) {
  const href = addressOf({ place: "answers", task: row.task.name, model: row.model });
  const score = html("small", {}, html("a", { href }, row.accuracy), ` · ${row.summary}`);
  return html("span", {}, html("b", {}, html("a", { href: setupAddress(row) }, name)), row.tags.map((text) => [" ", tag(text)]), score);
}

function gapsNote(differing) {
  const gaps = differing.filter(({ answers }) => answers.some(isMissing)).length;
  const text = `On ${counted(gaps, "item")} where they differ, a reply or a verdict is missing, which is not the model's mistake.`;
  return gaps > 0 && note(text);
}
