"use strict";
// Text from tasks, tools and models enters the page only through `element`, as text nodes.

const ROWS_AT_A_TIME = 50;
const OUTCOMES = ["Right", "Wrong", "Declined", "Server failed"];
const LABELS = { model: "Model", result: "Tool", error: "Tool failed", correction: "Asked again", note: "Note", reply: "Answer", reason: "Calls" };

const $ = (id) => document.getElementById(id);
const read = (id) => $(id) && JSON.parse($(id).textContent);
const page = read("page");
const tasks = read("rows").map(([id, group, question, answer, marks, disputed], index) => (
  { id, group, question, answer, marks, disputed, index }
));
let listed = tasks;
let opened = 0; // a position in `listed`

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function about(task) {
  return [task.id, task.group, `expected: ${task.answer}`].filter(Boolean).join(" · ");
}

function mark(code) {
  const made = element("span", `mark m${code}`);
  made.role = "img";
  made.title = made.ariaLabel = OUTCOMES[code];
  return made;
}

function gridRow(task, position) {
  const question = task.question.length > 200 ? `${task.question.slice(0, 200)}…` : task.question;
  const cells = task.marks.map((codes) => element("td", "", ...[...codes].map(mark)));
  const row = element("tr", "", element("td", "", question, element("small", "dim", about(task))), ...cells);
  row.tabIndex = 0;
  row.onclick = ({ target }) => {
    const cell = target.closest("td");
    if (target.matches(".mark")) $("repeat").selectedIndex = [...cell.children].indexOf(target);
    open(position);
    $("transcripts").children[Math.max(cell.cellIndex - 1, 0)].scrollIntoView({ block: "nearest", inline: "center" });
  };
  row.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or the same key would press the dialog's first button
    open(position);
  };
  return row;
}

function showMore() {
  const body = $("grid").tBodies[0], start = body.rows.length;
  body.append(...listed.slice(start, start + ROWS_AT_A_TIME).map((task, offset) => gridRow(task, start + offset)));
  const left = listed.length - body.rows.length;
  $("more").hidden = !left;
  $("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function filter() {
  const wanted = $("search").value.toLowerCase(), disputedOnly = $("only").checked;
  const matches = (task) => `${task.question} ${about(task)}`.toLowerCase().includes(wanted);
  listed = tasks.filter((task) => (task.disputed || !disputedOnly) && matches(task));
  $("grid").tBodies[0].replaceChildren();
  showMore();
}

function line([kind, text, remark]) {
  const label = [LABELS[kind], remark].filter(Boolean).join(" · ");
  return element("div", `line ${kind}`, element("small", "", label), element("pre", "", text));
}

function transcript(column, code, run) {
  const name = element("span", "name", element("span", `badge c${column % 8}`, column + 1), page.names[column]);
  const article = element("article", `m${code}`, element("h3", "", name, element("span", "outcome", OUTCOMES[code])));
  if (!run) {
    article.append(element("p", "dim", "Left out, to keep this file small. The transcript is in runs.sqlite."));
    return article;
  }
  const [status, reply, failure, tokens, seconds, lines, reason, confidence] = run;
  const ending = ["answered", "tool_call"].includes(status) ? "" : page.statuses[status];
  const sure = confidence === null ? "" : `, confidence ${confidence.toFixed(2)}`;
  article.append(element("p", "dim", failure || `${tokens.toLocaleString("en")} tokens, ${seconds} s${sure}. ${ending}`));
  if (reason) article.append(line(["reason", reason, ""]));
  article.append(...lines.map(line), ...(reply === null ? [] : [line(["reply", reply, ""])]));
  return article;
}

function open(position) {
  const task = listed[(opened = position)], repeat = $("repeat").selectedIndex;
  const runs = read(`block-${Math.floor(task.index / page.block)}`)?.[task.index % page.block];
  $("question").textContent = task.question;
  $("expected").textContent = about(task);
  $("transcripts").replaceChildren(...task.marks.map((codes, column) => transcript(column, codes[repeat], runs?.[column][repeat])));
  $("previous").disabled = position === 0;
  $("next").disabled = position === listed.length - 1;
  if (!$("viewer").open) $("viewer").showModal();
}

$("repeat").append(...[...tasks[0].marks[0]].map((_, number) => element("option", "", `Repeat ${number + 1}`)));
$("repeat").hidden = $("repeat").length === 1;
$("repeat").onchange = () => open(opened);
$("previous").onclick = () => open(opened - 1);
$("next").onclick = () => open(opened + 1);
$("close").onclick = () => $("viewer").close();
$("viewer").onclick = (event) => event.target === $("viewer") && $("viewer").close();
$("viewer").style.setProperty("--columns", page.names.length);
$("disagreements").textContent = tasks.filter((task) => task.disputed).length.toLocaleString("en");
$("search").oninput = $("only").onchange = filter;
$("more").onclick = showMore;
showMore();
