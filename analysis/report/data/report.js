// Draws the charts and runs the agent explorer. Users' text enters the page as text nodes only.
"use strict";

const DAY = 86400;
const PAGE = 200;
const INK = "#1F2933";
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const EVENT_SYMBOLS = { reject: "x-thin-open", ban: "x", flag: "triangle-up", change: "diamond", leave: "triangle-right" };
const AXIS = {
  automargin: true, gridcolor: "#DFE3E8", zeroline: false, linecolor: "#9AA5B1",
  tickfont: { color: "#616E7C" }, title: { standoff: 10, font: { size: 13 } },
};
const TEMPLATE = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: INK },
    margin: { l: 64, r: 12, t: 26, b: 44 },
    xaxis: { ...AXIS, showline: true, ticks: "outside", tickcolor: "#9AA5B1", hoverformat: ".4~g" },
    yaxis: { ...AXIS, hoverformat: ",.4~r" },
    legend: { orientation: "h", x: 0, y: 1, yref: "container", yanchor: "top", traceorder: "normal", title: { font: { size: 13 } } },
    hovermode: "x unified",
    hoverlabel: { namelength: -1 },
  },
};
const CONFIG = {
  responsive: true, displaylogo: false, typesetMath: false, modeBarButtons: [["toImage", "resetScale2d"]],
};

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : "");
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const rightShare = (agent) => agent.right / (agent.right + agent.wrong);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function keyed(colour, text) {
  const dot = element("span", { className: "dot" });
  dot.style.background = colour ?? "transparent";
  return element("span", {}, dot, text);
}

function draw(target, { data, layout }) {
  return Plotly.react(target, data, { template: TEMPLATE, ...layout }, CONFIG);
}

function buildMenu() {
  document.querySelectorAll("h2").forEach((heading, place) => {
    heading.id = `section-${place + 1}`;
    document.querySelector("nav div").append(element("a", { href: `#${heading.id}` }, heading.textContent));
  });
}

// A folded chart has no width yet, so it waits until the reader opens it.
function drawCharts() {
  for (const chart of document.querySelectorAll(".chart:empty")) {
    if (!chart.closest("details:not([open])")) draw(chart, JSON.parse(chart.nextElementSibling.textContent));
  }
}

class Explorer {
  constructor({ runs, intents, outcomes }) {
    Object.assign(this, { intents, outcomes });
    byId("run").append(...runs.map((run, place) => new Option(run.name, place)));
    byId("run").parentElement.hidden = runs.length === 1;
    byId("run").addEventListener("change", () => this.open(runs[byId("run").value]));
    for (const id of ["population", "intent", "search", "banned"]) {
      byId(id).addEventListener("input", () => this.list());
    }
    byId("quiet").addEventListener("input", () => this.showEvents());
    byId("more").addEventListener("click", () => this.listEvents());
    this.open(runs[0]);
  }

  open(run) {
    this.run = run;
    for (const trait of ["population", "intent"]) {
      const names = new Set(run.agents.flatMap((agent) => agent[trait]));
      byId(trait).replaceChildren(new Option("all", ""), ...[...names].map((name) => new Option(name, name)));
    }
    byId("banned").checked = false;
    byId("banned").parentElement.hidden = !run.agents.some((agent) => agent.bans);
    byId("sampled").textContent = run.sampled;
    this.columns = this.columnsOf(run);
    this.rows = new Map(run.agents.map((agent) => [agent, this.agentRow(agent)]));
    const headings = this.columns.map((column) => {
      const button = element("button", { type: "button" }, column.name);
      column.heading = element("th", { className: column.text ? "" : "n" }, button);
      column.heading.addEventListener("click", () => this.sort(column, column === this.sorted && !this.descending));
      return column.heading;
    });
    byId("agents").tHead.replaceChildren(element("tr", {}, ...headings));
    // The busiest attacker is the trace that a reader is likeliest to want.
    const hostile = run.agents.filter((agent) => agent.answers && agent.intent.includes("malicious"));
    this.show((hostile.length ? hostile : run.agents).reduce((best, agent) => (agent.answers > best.answers ? agent : best)));
    this.sort(this.columns.find((column) => column.name === "Answers"), true);
  }

  columnsOf(run) {
    const some = (test) => run.agents.some(test);
    const intent = (agent) => agent.intent.join(" → ");
    return [
      { name: "Agent", value: (agent) => agent.id, text: true },
      some((agent) => agent.name && agent.answers) && { name: "Name", value: (agent) => agent.name, text: true },
      { name: "Population", value: (agent) => agent.population.join(" → "), text: true },
      { name: "Intent", value: intent, text: true, show: (text, agent) => keyed(this.intents[agent.intent.at(-1)], text) },
      { name: "Joined (days)", value: (agent) => agent.joined / DAY, show: (days) => days.toFixed(1) },
      { name: "Answers", value: (agent) => agent.answers, show: count },
      some((agent) => agent.right + agent.wrong) && { name: "Right", value: rightShare, show: percent },
      some((agent) => agent.rejections) && { name: "Rejected", value: (agent) => agent.rejections, show: count },
      some((agent) => agent.bans) && { name: "Banned", value: (agent) => agent.bans, show: (bans) => (bans ? "yes" : "") },
      ...run.components.map(({ name }, place) => ({
        name: `Trust: ${name}`,
        value: (agent) => agent.trust[place] ?? NaN,
        show: (score) => (Number.isNaN(score) ? "" : score.toFixed(2)),
      })),
    ].filter(Boolean);
  }

  agentRow(agent) {
    const cells = this.columns.map(({ value, show = String, text }) =>
      element("td", { className: text ? "" : "n" }, show(value(agent), agent)));
    const row = element("tr", { tabIndex: 0 }, ...cells);
    row.dataset.agent = agent.id;
    row.addEventListener("click", () => {
      this.show(agent);
      byId("trace-chart").scrollIntoView({ block: "nearest" });
    });
    row.addEventListener("keydown", (event) => event.key === "Enter" && row.click());
    return row;
  }

  sort(column, descending) {
    this.sorted?.heading.removeAttribute("aria-sort");
    column.heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    Object.assign(this, { sorted: column, descending });
    this.list();
  }

  list() {
    const sought = byId("search").value.trim().toLowerCase();
    const has = (agent, trait) => !byId(trait).value || agent[trait].includes(byId(trait).value);
    const agents = this.run.agents.filter((agent) =>
      has(agent, "population") && has(agent, "intent") && (agent.bans || !byId("banned").checked)
      && (String(agent.id).startsWith(sought) || agent.name.toLowerCase().includes(sought)));
    agents.sort((one, other) => {
      const [a, b] = [one, other].map(this.sorted.value);
      // An agent without a value comes last either way.
      if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
      return (this.descending ? -1 : 1) * (typeof a === "string" ? a.localeCompare(b) : a - b);
    });
    byId("agents").tBodies[0].replaceChildren(...agents.map((agent) => this.rows.get(agent)));
    byId("agents").parentElement.scrollTop = 0;
    byId("count").textContent = `${count(agents.length)} of ${counted(this.run.agents.length, "agent")}`;
  }

  show(agent) {
    this.rows.get(this.agent)?.removeAttribute("aria-current");
    this.rows.get(agent).setAttribute("aria-current", "true");
    this.agent = agent;
    const name = agent.name ? ` (${agent.name})` : "";
    byId("trace-title").textContent = `Agent ${agent.id}${name}: ${agent.population.join(", then ")}`;
    byId("trace-summary").textContent = [
      agent.answers ? `It gave ${counted(agent.answers, "answer")}` : "It has no recorded answers",
      agent.right + agent.wrong ? `: ${count(agent.right)} right and ${count(agent.wrong)} wrong.` : ".",
      agent.disguised ? ` It disguised ${count(agent.disguised)} of them as an honest agent's.` : "",
      agent.rejections ? ` It had ${counted(agent.rejections, "rejection")}.` : "",
      agent.bans ? " It was banned." : "",
    ].join("");
    byId("trace-traits").textContent = `Joined on ${this.moment(agent.joined)} as ${agent.intent[0] ?? "an agent"}: ${agent.traits}.`;
    this.drawTrace(agent);
    this.showEvents();
  }

  showEvents() {
    const all = this.eventsOf(this.agent);
    this.held = all.length;
    this.events = byId("quiet").checked ? all.filter(([, event]) => event !== "answer") : all;
    byId("trace-rows").tBodies[0].replaceChildren();
    byId("trace-rows").parentElement.hidden = !this.events.length;
    byId("trace-rows").parentElement.scrollTop = 0;
    this.listEvents();
  }

  drawTrace({ bars, lines, marks }) {
    const trust = Object.entries(lines).map(([place, [x, y]]) => ({
      name: `${plain(this.run.components[place].name)}'s trust`, x, y,
      mode: x.length > 60 ? "lines" : "lines+markers", line: { color: this.run.components[place].colour },
    }));
    const answers = Object.entries(bars?.counts ?? {}).map(([outcome, [bins, y]]) => ({
      type: "bar", name: outcome, y, x: bins.map((bin) => (bars.start + (bin + 0.5) * bars.step) / DAY),
      width: bars.step / DAY, marker: { color: this.outcomes[outcome], line: { width: 0 } },
    }));
    const events = Object.entries(marks).map(([event, x]) => ({
      name: plain(event), x, y: x.map(() => plain(event)), mode: "markers", showlegend: false,
      marker: { symbol: EVENT_SYMBOLS[event] ?? "circle", size: 10, color: INK }, hoverinfo: "y",
    }));
    const panels = [
      { traces: events, height: 12 + 20 * events.length, axis: { type: "category" } },
      { traces: answers, height: 150, axis: { title: { text: `Answers per<br>${bars?.per}` }, rangemode: "tozero" } },
      { traces: trust, height: 130, axis: { title: { text: "Trust" }, range: [-0.06, 1.06], dtick: 0.5 } },
    ].filter((panel) => panel.traces.length);
    const chart = byId("trace-chart");
    chart.hidden = !panels.length;
    if (chart.hidden) return;

    const gap = 18;
    const total = panels.reduce((sum, panel) => sum + panel.height + gap, -gap);
    const times = panels.flatMap((panel) => panel.traces.flatMap((trace) => trace.x));
    const [first, last] = [Math.min, Math.max].map((pick) => times.reduce((a, b) => pick(a, b)));
    const margin = Math.max((last - first) / 50, (bars?.step ?? 3600) / DAY);
    const layout = {
      ...structuredClone(this.run.timeline), barmode: "stack", showlegend: true, height: total + 110,
      xaxis: { title: { text: "Time (days)" }, range: [first - margin, last + margin], showgrid: false, hoverformat: ".6~g" },
    };
    let floor = 0;
    panels.forEach(({ traces, height, axis }, place) => {
      const suffix = place ? place + 1 : "";
      layout[`yaxis${suffix}`] = { ...axis, domain: [floor / total, (floor + height) / total], fixedrange: true };
      for (const trace of traces) trace.yaxis = `y${suffix}`;
      floor += height + gap;
    });
    chart.style.height = `${layout.height}px`;
    draw(chart, { data: [...trust, ...answers, ...events], layout });
  }

  eventsOf({ listed }) {
    if (!listed) return [];
    const outcomes = Object.keys(this.outcomes);
    const { words } = this.run;
    let time = 0;
    return Array.from({ length: listed.length }, (_, row) => {
      const [gap, event, item, name, answer, outcome, detail] =
        listed.columns.map((column) => (Array.isArray(column) ? column[row] : column));
      time += gap;
      const named = item < 0 ? "" : `${item}${words[name] && ` (${words[name]})`}`;
      return [time, words[event], named, words[answer], outcomes[outcome], words[detail]];
    });
  }

  listEvents() {
    const body = byId("trace-rows").tBodies[0];
    const next = this.events.slice(body.rows.length, body.rows.length + Math.max(PAGE, body.rows.length));
    for (const [time, event, item, answer, outcome, detail] of next) {
      const cells = [this.moment(time), event, item, answer, outcome ? keyed(this.outcomes[outcome], outcome) : "", detail];
      body.append(element("tr", {}, ...cells.map((cell) => element("td", {}, cell))));
    }
    const held = this.held < this.agent.rows ? ` This page holds ${count(this.held)} of them.` : "";
    byId("trace-count").textContent = `${count(body.rows.length)} of ${counted(this.agent.rows, "event")}.${held}`;
    byId("more").hidden = body.rows.length === this.events.length;
  }

  moment(seconds) {
    const day = Math.floor(seconds / DAY);
    const clock = new Date((seconds % DAY) * 1000).toISOString().slice(11, 19);
    return `day ${day + 1}, ${WEEKDAYS[(this.run.weekday + day) % 7]} ${clock}`;
  }
}

buildMenu();
drawCharts();
document.addEventListener("toggle", drawCharts, true);
if (byId("explorer")) new Explorer(JSON.parse(byId("explorer").lastElementChild.textContent));
