// A row's set-up: what it was asked, and how. With no task named, it shows each that the row took.

const ASKED = ["System prompt", "Parameters", "Prompt text", "Worked examples", "Feedback", "Reprompt", "Tools"];

async function showSetup({ task: name, model }, isCurrent) {
  const tasks = (name ? [taskNamed(name)] : index.tasks).filter(({ rows }) => rows.some((row) => row.model === model));
  if (!tasks.length) throw new UnknownAddress(`${name ? taskNamed(name).title : "This report"} has no model “${model}”.`);
  const rows = tasks.map((task) => ({ ...task.rows.find((row) => row.model === model), task }));
  const setups = await Promise.all(rows.map(setupOf));
  if (!isCurrent()) return;
  const said = new Map(); // the task that first had each long text
  fill(byId("matches"), rows.map((row, n) => setupSection(row, setups[n], said)));
}

async function setupOf({ task, model }) {
  return (await packedValue("lists", task.setups))[task.rows.findIndex((row) => row.model === model)];
}

function setupSection(row, facts, said) {
  const { task, model } = row;
  const shown = (label) => {
    const text = facts[label];
    if (!text?.includes("\n")) return text;
    if (!said.has(text)) said.set(text, task);
    return said.get(text) === task ? text : `As in ${said.get(text).title}, above.`;
  };
  const asked = ASKED.filter((label) => label in facts);
  const rest = Object.keys(facts).filter((label) => !ASKED.includes(label));
  const score = html("a", { href: addressOf({ place: "answers", task: task.name, model }) }, row.accuracy);
  return html(
    "section",
    { class: "setup" },
    html("h3", {}, task.title, row.tags.map((text) => [" ", tag(text)])),
    html("p", {}, score, ` · ${row.summary}`, task.scope && ` · on ${task.scope}`),
    factList([...asked, ...rest].map((label) => [label, shown(label)])),
  );
}
