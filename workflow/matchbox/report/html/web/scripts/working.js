// The numbers that lead to a list of answers, worked out again from the answers that it holds.
// Each fact is a label and its content.

const Z = 1.959963984540054;

const countOf = (answers, test) => answers.filter(test).length;
const shareOf = (answers, test) => countOf(answers, test) / answers.length;
const mayBeRight = (answer) => isCorrect(answer) || isMissing(answer) || answer.outcome === "undecided";
const points = (share) => rounded(100 * share, 1);
const span = (ends) => ends.map(percent).join(" to ");
const accuracyOf = (answers) => `${answers.some(isMissing) ? "≥" : ""}${percent(shareOf(answers, isCorrect))}`;

// As in stats.py: Wilson's interval, at the effective size of answers that are clustered by item.
function wilson(answers, test) {
  const share = shareOf(answers, test);
  const items = [...Map.groupBy(answers, ({ item }) => item).values()];
  const variance = sum(items.map((own) => (countOf(own, test) - share * own.length) ** 2)) / answers.length ** 2;
  const size = share % 1 ? Math.min(Math.max((share * (1 - share)) / variance, items.length), answers.length) : items.length;
  const spread = Z * Math.sqrt((share * (1 - share)) / size + Z ** 2 / (4 * size ** 2));
  const [low, high] = [-spread, spread].map((side) => Math.max((share + Z ** 2 / (2 * size) + side) / (1 + Z ** 2 / size), 0));
  return { share, low, high, size, items: items.length };
}

// `standing` is given if these are all of the row's answers.
function scoreWorking(row, answers, isWhole, standing) {
  const share = (test) => percent(shareOf(answers, test));
  const isUndecided = ({ outcome }) => outcome === "undecided";
  const [scored, best] = [isCorrect, mayBeRight].map((test) => wilson(answers, test));
  const bounds = [
    answers.some(isMissing) && `The score would be ${share((answer) => isCorrect(answer) || isMissing(answer))} if every missing answer were right. `,
    answers.some(isUndecided) && `The score would be ${share((answer) => isCorrect(answer) || isUndecided(answer))} if every undecided answer were right.`,
  ];
  const misses = figure(answers.length - countOf(answers, mayBeRight));
  const open = best.share > scored.share ? ", which allows for missing and undecided answers" : "";
  const isPooled = isWhole && row.kind === "people";
  return {
    finding: `: ${figure(countOf(answers, isCorrect))} of ${figure(answers.length)} correct, ${accuracyOf(answers)}.`,
    facts: [
      ["95% interval", isPooled ? peoplesInterval(row) : intervalWorking(scored, answers.length)],
      ["Bounds", present(bounds).join("")],
      ["Misses", !isPooled && `${misses} (${percent(1 - best.share)}), with a 95% interval of ${span([1 - best.high, 1 - scored.low])}${open}.`],
      ["Rank", standing && rankWorking(row, standing)],
    ],
  };
}

const peoplesInterval = (row) => `${span(row.interval)}. It is Wilson's, widened for the differences between items and between people.`;

function intervalWorking({ low, high, size, items }, answers) {
  const repeats = `${figure(answers)} answers to ${counted(items, "item")}. Given how far an item's repeats agree, they count as ${rounded(size, 1)} independent answers`;
  return `${span([low, high])}. It is Wilson's, for ${answers > items ? repeats : counted(items, "item")}.`;
}

const RIVALS = { behind: "Significantly behind", level: "Not told apart from", ahead: "Significantly ahead of" };

// Each name opens that pair's test.
function rankWorking({ task, model }, standing) {
  const { rank, among, range } = standing;
  const link = (versus, n) => [n > 0 && ", ", html("a", { href: addressOf({ place: "compare", task: task.name, model, versus }) }, versus)];
  return [
    `${rank} of ${among}${range[0] < range[1] ? `, and paired tests leave the places ${range.join(" to ")} open` : ""}.`,
    Object.entries(RIVALS).map(([side, words]) => standing[side].length > 0 && [` ${words} `, standing[side].map(link), "."]),
  ];
}

function meanWorking(model, answers, isWhole) {
  const byTask = [...Map.groupBy(answers, ({ row }) => row.task)];
  const mean = (test) => sum(byTask.map(([, own]) => shareOf(own, test))) / byTask.length;
  const isBound = answers.some(isMissing);
  const interval = isWhole && Object.hasOwn(index.summary.intervals, model) && index.summary.intervals[model];
  const method = "It is Wilson's around the mean, at a sample size that allows for repeats and for tasks that share items. Its upper end allows for missing answers.";
  return {
    finding: `: a mean of ${isBound ? "≥" : ""}${percent(mean(isCorrect))} over ${counted(byTask.length, "task")}, which weigh the same.`,
    parts: partsTable("Task", byTask.map(([task, own]) => [task.title, own, { tasks: null, task: task.name }])),
    facts: [
      ["95% interval", interval && `${span(interval)}. ${method}`],
      ["Bounds", isBound && `The mean would be ${percent(mean((answer) => isCorrect(answer) || isMissing(answer)))} if every missing answer were right.`],
    ],
  };
}

// As in stats.py: Newcombe's interval, with open verdicts counted against each end.
function dropWorking(month, answers) {
  const sides = [(own) => own < month, (own) => own > month].map((test) => answers.filter(({ item }) => test(item.month)));
  if (sides.some((side) => !side.length)) return { finding: `: there is no drop to give, since these items are all on one side of ${month}.` };
  const lead = (...pair) => {
    const [ahead, behind] = [wilson(pair[0], isCorrect), wilson(pair[1], mayBeRight)];
    const least = ahead.share - behind.share;
    return { least, low: least - Math.hypot(ahead.share - ahead.low, behind.high - behind.share) };
  };
  const [drop, gain] = [lead(...sides), lead(...sides.toReversed())];
  const isBound = answers.some((answer) => mayBeRight(answer) && !isCorrect(answer));
  const part = (key, n) => [`${["Before", "After"][n]} ${month}`, sides[n], { around: null, [key]: month }];
  return {
    finding: `: a drop of ${isBound ? "≥" : ""}${points(drop.least)} points from before ${month} to after it.`,
    parts: partsTable("Items dated", ["before", "after"].map(part)),
    facts: [
      ["95% interval", `${points(drop.low)} to ${points(-gain.low)}. It is Newcombe's, from the intervals of the two sides.`],
      ["Bounds", isBound && `Missing and undecided answers are counted against the drop. Counted for it, they make it ${points(-gain.least)} points.`],
    ],
  };
}

// Each part is a name, its answers, and the changes to the address that list just those.
function partsTable(heading, parts) {
  const line = ([name, answers, changes]) => {
    const { low, high } = wilson(answers, isCorrect);
    const interval = answers[0].row.kind === "people" && changes.task ? answers[0].row.interval : [low, high];
    const numbers = [`${figure(countOf(answers, isCorrect))}/${figure(answers.length)}`, accuracyOf(answers), span(interval)];
    const link = html("a", { href: listAddress(changes) }, name);
    return html("tr", {}, html("th", { scope: "row" }, link), numbers.map((text) => html("td", { class: "number" }, text)));
  };
  const headings = [heading, "Correct", "Accuracy", "95% interval"].map((name, n) => html("th", { scope: "col", class: n > 0 && "number" }, name));
  return html("table", { class: "parts" }, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, parts.map(line)));
}

const tokens = ({ usage }, kind) => usage?.[index.tokenCounts.indexOf(kind)];

// The cost of a correct answer is given only if `isFair`: these were not chosen by their verdicts.
function spendingFacts(answers, isFair) {
  const [metered, priced] = [answers.filter(({ usage }) => usage), answers.filter(({ cost }) => cost !== null)];
  const total = (kind) => sum(metered.map((answer) => tokens(answer, kind)));
  const cost = sum(priced.map((answer) => answer.cost));
  const kinds = index.tokenCounts.map((kind) => `${figure(total(kind))} ${kind.replace("_tokens", "")}`);
  const each = figure(Math.round(total("output_tokens") / metered.length));
  const correct = isFair && priced.length === answers.length && !answers.some(isMissing) && countOf(answers, isCorrect);
  const [turns, calls] = ["turns", "calls"].map((key) => sum(answers.map(({ traits }) => Number(traits[key] ?? 0))));
  const using = countOf(answers, ({ traits }) => traits.calls > 0);
  return [
    ["Turns", turns > 0 && `${figure(turns)} in ${counted(answers.length, "answer")}, or ${rounded(turns / answers.length, 2)} an answer.`],
    ["Tool calls", calls > 0 && `${figure(calls)} in ${counted(using, "answer")}.`],
    ["Tokens", metered.length > 0 && `${kinds.join(", ")}, in ${counted(metered.length, "answer")}: ${each} output tokens an answer.`],
    ["Cost", priced.length > 0 && `${dollars(cost)} for ${counted(priced.length, "answer")}${correct ? `, or ${dollars(cost / correct)} a correct answer` : ""}.`],
  ];
}
