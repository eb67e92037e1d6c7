// Read the numbered values that packs.py packed, in the page or in files beside it.

const MOST_UNPACKED = 24;
const unpacked = new Map(); // oldest first

class MissingFile extends Error {}

async function packedValue(collection, number) {
  const [start, name] = index.collections[collection].findLast(([start]) => start <= number);
  if (!unpacked.has(name)) unpacked.set(name, unpack(name));
  if (unpacked.size > MOST_UNPACKED) unpacked.delete(unpacked.keys().next().value);
  return (await unpacked.get(name))[number - start];
}

async function unpack(name) {
  const embedded = byId(`pack-${name}`);
  const pack = embedded ? JSON.parse(embedded.content.textContent) : await fromBeside(name);
  if (typeof pack !== "string") return pack;
  const binary = atob(pack);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

function fromBeside(name) {
  const script = html("script", { src: `${index.folder}/${name}.js` });
  return new Promise((resolve, reject) => {
    script.onload = script.onerror = () => {
      if (script.pack) resolve(script.pack);
      else reject(new MissingFile());
      script.remove();
    };
    document.head.append(script);
  });
}

// Null if the page was sent without the file that holds it.
const packedValueOrNull = (collection, number) =>
  packedValue(collection, number).catch((error) => {
    if (error instanceof MissingFile) return null;
    throw error;
  });

const missing = (what) => warning(`${what} in the folder ${index.folder}, which must be beside this page.`);

// A task's rows, items and answers, joined up from the lists that lists.py wrote.

const loadedTasks = new Map();

function taskNamed(name) {
  const about = index.tasks.find((task) => task.name === name);
  if (!about) throw new UnknownAddress(`This report has no task “${name}”.`);
  return about;
}

function loadTask(name) {
  if (!loadedTasks.has(name)) loadedTasks.set(name, joined(taskNamed(name)));
  return loadedTasks.get(name);
}

async function joined(about) {
  const task = { ...about };
  task.items = (await packedValue("lists", about.items)).map((item) => ({ ...item, task, answers: [] }));
  task.rows = about.rows.map((row, position) => ({ ...row, position, task }));
  for (const row of task.rows) {
    const { answers, labels, traits, votes } = await packedValue("lists", row.answers);
    Object.assign(row, { votes, answered: answers.length });
    for (const [number, position, repeat, outcome, by, label, extracted, trait, view, usage, cost] of answers) {
      const item = task.items[position];
      item.answers.push({ number, item, row, repeat, outcome, by, extracted, view, usage, cost, label: labels[label], traits: traits[trait] });
    }
  }
  // A baseline that solves everything must not hide what no model solves.
  const models = task.rows.filter((row) => row.isModel);
  task.models = models.length ? models : task.rows;
  return task;
}

function rowNamed(task, model, choices) {
  const row = task.rows.find((row) => row.model === model);
  if (!row) throw new UnknownAddress(`${task.title} has no model “${model}”.`, choices);
  return row;
}

// A link from another run's report can name what this one lacks. `choices` offer what it has.
class UnknownAddress extends Error {
  constructor(message, choices) {
    super(message);
    this.choices = choices;
  }
}

const isCorrect = (answer) => answer.outcome === "correct";
const isMissing = ({ outcome, traits }) => outcome === "unanswered" || traits.judge?.[0] === "not judged";
const answersOf = (item, row) => item.answers.filter((answer) => answer.row === row);

function whereItIs({ id, slices, task }) {
  const group = task.slices[task.grouping].length > 1 && slices[task.grouping];
  return group && !id.startsWith(group) ? [group, id] : [id];
}
