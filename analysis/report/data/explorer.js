
// The agent explorer. It follows report.js in one script.

const DAY = 86400;
const PAGE = 200;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const EVENT_SYMBOLS = { reject: "x-thin-open", ban: "x", flag: "triangle-up", change: "diamond", leave: "triangle-right" };
const FILTERS = ["population", "intent", "search", "banned", "quiet"];

const count = (number) => number.toLocaleString("en");
const counted = (number, [one, several]) => `${count(number)} ${number === 1 ? one : several}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const percent = (share) => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : "");
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function keyed(colour, text) {
  const dot = element("span", { className: "dot" });
  dot.style.background = colour ?? "transparent";
  return element("span", {}, dot, text);
}

// One agent's summary, chart and list of events.
class Trace {
  constructor(colours) {
    this.colours = colours;
    byId("more").addEventListener("click", () => this.listMore());
  }

  show(run, agent) {
    Object.assign(this, { run, agent, all: this.eventsOf(run, agent) });
    const { nouns, outcomes } = run;
    const name = agent.name ? ` (${agent.name})` : "";
    byId("trace-title").textContent = `${capital(nouns.agent[0])} ${agent.id}${name}: ${agent.population.join(", then ")}`;
    byId("trace-summary").textContent = [
      agent.answers ? `It gave ${counted(agent.answers, nouns.answer)}` : `It has no recorded ${nouns.answer[1]}`,
      run.byTurn && agent.turns ? ` in ${counted(agent.turns, nouns.turn)}` : "",
      agent.right + agent.wrong ? `: ${count(agent.right)} ${outcomes.right} and ${count(agent.wrong)} ${outcomes.wrong}.` : ".",
      agent.disguised ? ` It disguised ${count(agent.disguised)} of them as an honest ${nouns.agent[0]}'s.` : "",
      agent.shown ? ` It was shown ${counted(agent.shown, nouns.answer)} first, and gave the same ${counted(agent.followed, ["time", "times"])}.` : "",
      agent.dropped ? ` It had ${counted(agent.dropped, nouns.turn)} rejected.` : "",
      agent.earned ? ` It earned ${agent.earned.toFixed(2)}.` : "",
      agent.suspensions ? ` It was suspended ${counted(agent.suspensions, ["time", "times"])}.` : "",
      agent.bans ? " It was banned." : "",
      ...run.components.map((component, place) =>
        (agent.trust[place] === null ? "" : ` Last trust of ${component.name}: ${agent.trust[place].toFixed(2)}.`)),
    ].join("");
    byId("trace-traits").textContent = `Joined at ${this.moment(agent.joined)} as ${agent.intent[0] ?? "an agent"}: ${agent.traits}. ${run.verdict}`;
    byId("trace-chart").hidden = agent.short;
    byId("trace-steps").hidden = !agent.short;
    if (agent.short) this.drawSteps();
    else this.drawChart();
    this.list();
  }

  // On a time axis, one visit would be a single bar.
  drawSteps() {
    const names = Object.keys(this.colours);
    byId("trace-steps").replaceChildren(...this.all.slice(0, PAGE).map(({ outcome, cells }) => {
      const [event, answer, verdict] = [cells[0], cells.at(-3), cells.at(-2)];
      const text = outcome < 0 ? event : `${answer}${verdict && ` (${this.run.nouns.answer[0]}: ${verdict})`}`;
      return element("li", { title: cells.filter(Boolean).join(" · "), className: outcome < 0 ? "event" : "" },
        outcome < 0 ? text : keyed(this.colours[names[outcome]], text));
    }));
  }

  drawChart() {
    const { run } = this;
    const { bars, lines, marks } = this.agent;
    const trust = Object.entries(lines).map(([place, [x, y]]) => ({
      name: `${plain(run.components[place].name)}'s trust`, x, y,
      mode: x.length > 60 ? "lines" : "lines+markers", line: { color: run.components[place].colour },
    }));
    const answers = Object.entries(bars?.counts ?? {}).map(([outcome, [bins, y]]) => ({
      type: "bar", name: plain(run.outcomes[outcome]), y, x: bins.map((bin) => (bars.start + (bin + 0.5) * bars.step) / DAY),
      width: run.date ? bars.step * 1000 : bars.step / DAY, marker: { color: this.colours[outcome], line: { width: 0 } },
    }));
    const events = Object.entries(marks).map(([event, x]) => ({
      name: plain(event), x, y: x.map(() => plain(event)), mode: "markers", showlegend: false,
      marker: { symbol: EVENT_SYMBOLS[event] ?? "circle", size: 10, color: INK }, hoverinfo: "y",
    }));
    const perBar = `${plain(capital(run.nouns.answer[1]))} per<br>${bars?.per}`;
    const panels = [
      { traces: events, height: 12 + 20 * events.length, axis: { type: "category" } },
      { traces: answers, height: 150, axis: { title: { text: perBar }, rangemode: "tozero" } },
      { traces: trust, height: 130, axis: { title: { text: "Trust (0 to 1)" }, range: [-0.06, 1.06], dtick: 0.5 } },
    ].filter((panel) => panel.traces.length);
    const chart = byId("trace-chart");
    chart.hidden = !panels.length;
    if (chart.hidden) return;

    const gap = 18;
    const total = panels.reduce((sum, panel) => sum + panel.height + gap, -gap);
    const times = panels.flatMap((panel) => panel.traces.flatMap((trace) => trace.x));
    const [first, last] = [Math.min, Math.max].map((pick) => times.reduce((a, b) => pick(a, b)));
    const margin = Math.max((last - first) / 50, (bars?.step ?? 3600) / DAY);
    const placed = (days) => (run.date ? this.date(days * DAY).toISOString().slice(0, 19) : days);
    const axis = run.date
      ? { title: { text: "Date" }, type: "date", hoverformat: "%a %-d %b %Y %H:%M" }
      : { title: { text: "Time (days)" }, hoverformat: ".6~g" };
    const layout = {
      ...structuredClone(run.timeline), barmode: "stack", showlegend: true, height: total + 110,
      xaxis: { ...axis, range: [first - margin, last + margin].map(placed), showgrid: false },
    };
    let floor = 0;
    panels.forEach((panel, place) => {
      const suffix = place ? place + 1 : "";
      layout[`yaxis${suffix}`] = { ...panel.axis, domain: [floor / total, (floor + panel.height) / total], fixedrange: true };
      for (const trace of panel.traces) Object.assign(trace, { yaxis: `y${suffix}`, x: trace.x.map(placed) });
      floor += panel.height + gap;
    });
    chart.style.height = `${layout.height}px`;
    draw(chart, { data: [...trust, ...answers, ...events], layout });
  }

  eventsOf({ texts }, { listed }) {
    let time = 0;
    return Array.from({ length: listed?.length ?? 0 }, (_, row) => {
      const [gap, outcome, turn, dropper, ...cells] =
        listed.columns.map((column) => (Array.isArray(column) ? column[row] : column));
      time += gap;
      return { time, outcome, turn, dropper: texts[dropper], cells: cells.map((place) => texts[place]) };
    });
  }

  list() {
    const table = byId("trace-rows");
    this.events = byId("quiet").checked ? this.all.filter(({ outcome }) => outcome < 0) : this.all;
    this.columns = [...this.run.headings.keys()].filter((place) => this.events.some(({ cells }) => cells[place]));
    this.listed = 0;
    const headings = ["When", ...this.columns.map((place) => this.run.headings[place])];
    table.tHead.replaceChildren(element("tr", {}, ...headings.map((text) => element("th", {}, text))));
    table.tBodies[0].replaceChildren();
    table.parentElement.hidden = !this.events.length;
    table.parentElement.scrollTop = 0;
    this.listMore();
  }

  listMore() {
    const body = byId("trace-rows").tBodies[0];
    const names = Object.keys(this.colours);
    const end = Math.min(this.events.length, this.listed + Math.max(PAGE, this.listed));
    for (; this.listed < end; this.listed++) {
      const { time, outcome, turn, dropper, cells } = this.events[this.listed];
      if (turn && turn !== this.events[this.listed - 1]?.turn) {
        const fate = dropper ? `rejected by ${dropper}` : "kept";
        const text = `${capital(this.run.nouns.turn[0])} ${turn} of ${count(this.agent.turns)}, ${this.moment(time)}: ${fate}`;
        body.append(element("tr", { className: "turn" }, element("th", { colSpan: this.columns.length + 1 }, text)));
      }
      const own = this.columns.map((place) => {
        const isVerdict = place === cells.length - 2 && cells[place];
        const content = isVerdict ? keyed(this.colours[names[outcome]], cells[place]) : cells[place];
        const cell = element("td", { className: cells[place].length > 100 ? "text long" : cells[place].length > 30 ? "text" : "" }, content);
        if (place && place < cells.length - 2) cell.dataset.heading = this.run.headings[place];
        return cell;
      });
      const className = `${outcome < 0 ? "" : "answer"} ${cells[this.run.headings.indexOf("Target of")] ? "target" : ""}`;
      body.append(element("tr", { className }, element("td", { className: this.run.date ? "when" : "" }, turn ? "" : this.moment(time)), ...own));
    }
    const held = this.all.length < this.agent.rows ? ` This page holds ${count(this.all.length)}, spread over its life.` : "";
    byId("trace-count").textContent = `${count(this.listed)} of ${counted(this.agent.rows, ["event", "events"])}.${held}`;
    byId("more").hidden = this.listed === this.events.length;
  }

  date(seconds) {
    return new Date(Date.parse(this.run.date ?? "1970-01-01") + seconds * 1000);
  }

  // As a scenario writes it: `6d` is six days after the start.
  moment(seconds) {
    const [day, date] = [Math.floor(seconds / DAY), this.date(seconds)];
    const named = this.run.date ? `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}` : `${day}d`;
    return `${WEEKDAYS[(this.run.weekday + day) % 7]} ${named} ${date.toISOString().slice(11, 19)}`;
  }
}

// The list of agents. Its place (run, agent, filters and order) is in the page's address.
class Explorer {
  constructor({ runs, intents, outcomes }) {
    Object.assign(this, { runs, intents, trace: new Trace(outcomes) });
    byId("run").append(...runs.map((run, place) => new Option(run.name, place)));
    byId("run").parentElement.hidden = runs.length === 1;
    byId("run").addEventListener("change", () => this.go({ run: byId("run").value }, "pushState"));
    byId("run").form.addEventListener("submit", (event) => event.preventDefault());
    for (const id of FILTERS) {
      const value = () => (byId(id).type === "checkbox" ? (byId(id).checked ? "1" : "") : byId(id).value);
      byId(id).addEventListener("input", () => this.go({ ...this.place, [id]: value() }, "replaceState"));
    }
    byId("agents").tBodies[0].addEventListener("click", (event) => this.clicked(event));
    byId("agents").tBodies[0].addEventListener("keydown", (event) => this.pressed(event));
    byId("trace").addEventListener("keydown", (event) => event.key === "Escape" && this.focused?.focus());
    byId("back").addEventListener("click", () => this.backToList());
    addEventListener("popstate", () => {
      const hadTrace = this.place.agent;
      this.restore();
      // After the browser has put the page where it was.
      if (hadTrace && history.state?.leftList) setTimeout(() => this.backToList());
    });
    this.place = {};
    this.restore();
    if (this.place.agent && !location.hash.startsWith("#section")) this.opened().scrollIntoView();
  }

  opened() {
    return byId(byId("trace").hidden ? "absent" : "trace");
  }

  backToList() {
    byId("agents").parentElement.scrollIntoView({ block: "nearest" });
    this.focused?.focus({ preventScroll: true });
  }

  // The menu's links name a section, so those entries of the history carry the place as state.
  restore() {
    if (location.hash.startsWith("#section")) {
      if (!history.state) history.replaceState(this.place, "");
      this.apply(history.state);
    } else {
      const named = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
      this.apply(named);
      if (named.agent && !history.state) this.opened().scrollIntoView();
    }
  }

  address(place) {
    return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
  }

  go({ leftList, ...place }, how) {
    const isNew = this.address(place) !== this.address(this.place);
    history[isNew ? how : "replaceState"](place, "", this.address(place));
    this.apply(place);
  }

  apply(place) {
    const run = this.runs[Number(place.run)] ?? this.runs[0];
    const earlier = run === this.run ? this.place : null;
    this.place = place;
    if (!earlier) this.open(run);
    byId("run").value = this.runs.indexOf(run);
    for (const id of FILTERS) {
      if (byId(id).type === "checkbox") byId(id).checked = Boolean(place[id]);
      else if (byId(id).value !== (place[id] ?? "")) byId(id).value = place[id] ?? "";
    }
    const listing = ["population", "intent", "search", "banned", "sort", "rising"];
    const isRelisted = !earlier || listing.some((key) => earlier[key] !== place[key]);
    if (isRelisted) this.list();

    const sought = run.agents.find((agent) => String(agent.id) === place.agent);
    byId("absent").hidden = !place.agent || Boolean(sought);
    byId("trace").hidden = !byId("absent").hidden;
    const why = run.agents.length < run.total ? "is not in this page's sample" : "is not in this run";
    byId("absent").textContent = `${capital(run.nouns.agent[0])} ${place.agent} ${why}. The command crowdproof plot --agent draws any account of a run.`;
    if (byId("trace").hidden) {
      this.rows.get(this.agent)?.removeAttribute("aria-current");
      this.agent = null;
      return this.makeTabStop(byId("agents").tBodies[0].rows[0]);
    }
    const agent = sought ?? this.likeliest;
    this.rows.get(this.agent)?.removeAttribute("aria-current");
    this.rows.get(agent).setAttribute("aria-current", "true");
    if (agent !== this.agent) this.trace.show(run, agent);
    else if (earlier?.quiet !== place.quiet) this.trace.list();
    this.agent = agent;
    const row = this.rows.get(agent);
    this.makeTabStop(row.isConnected ? row : byId("agents").tBodies[0].rows[0]);
    if (sought && row.isConnected && earlier?.agent !== place.agent) this.reveal(row);
  }

  open(run) {
    this.run = run;
    for (const trait of ["population", "intent"]) {
      const names = new Set(run.agents.flatMap((agent) => agent[trait]));
      byId(trait).replaceChildren(new Option("all", ""), ...[...names].map((name) => new Option(name, name)));
    }
    byId("banned").parentElement.hidden = !run.agents.some((agent) => agent.bans);
    byId("sampled").textContent = run.sampled;
    byId("quiet-label").textContent = `Hide ${run.nouns.answer[1]}`;
    this.columns = this.columnsOf(run);
    this.rows = new Map(run.agents.map((agent) => [agent, this.agentRow(agent)]));
    const headings = this.columns.map((column) => {
      column.heading = element("th", { className: column.text ? "" : "n" }, element("button", { type: "button" }, column.name));
      column.heading.addEventListener("click", () => {
        const rising = column.heading.getAttribute("aria-sort") === "ascending" ? "" : "1";
        this.go({ ...this.place, sort: column.name, rising }, "replaceState");
      });
      return column.heading;
    });
    byId("agents").tHead.replaceChildren(element("tr", {}, ...headings));
    // The busiest attacker is the trace that a reader is likeliest to want.
    const hostile = run.agents.filter((agent) => agent.answers && agent.intent.includes("malicious"));
    this.likeliest = (hostile.length ? hostile : run.agents).reduce((best, agent) => (agent.answers > best.answers ? agent : best));
  }

  columnsOf(run) {
    const { nouns } = run;
    const some = (test) => run.agents.some(test);
    const link = (id) => element("a", { href: this.address({ run: this.runKey(), agent: String(id) }), tabIndex: -1 }, id);
    const intent = (agent) => agent.intent.join(" → ");
    return [
      { name: capital(nouns.agent[0]), value: (agent) => agent.id, text: true, show: link },
      { name: "Population", value: (agent) => agent.population.join(" → "), text: true },
      { name: "Intent", value: intent, text: true, show: (text, agent) => keyed(this.intents[agent.intent.at(-1)], text) },
      run.date
        ? { name: "Joined", value: (agent) => agent.joined, show: (time) => new Date(Date.parse(run.date) + time * 1000).toISOString().slice(0, 10) }
        : { name: "Joined after (days)", value: (agent) => agent.joined / DAY, show: (days) => days.toFixed(1) },
      run.byTurn && { name: capital(nouns.turn[1]), value: (agent) => agent.turns, show: count },
      { name: capital(nouns.answer[1]), value: (agent) => agent.answers, show: count, isDefault: true },
      some((agent) => agent.right + agent.wrong)
        && { name: capital(run.outcomes.right), value: (agent) => agent.right / (agent.right + agent.wrong), show: percent },
      some((agent) => agent.shown) && { name: "Same as shown", value: (agent) => agent.followed / agent.shown, show: percent },
      some((agent) => agent.dropped) && { name: "Rejected", value: (agent) => agent.dropped, show: count },
      some((agent) => agent.bans) && { name: "Banned", value: (agent) => agent.bans, show: (bans) => (bans ? "yes" : "") },
      ...run.components.map(({ name }, place) => ({
        name: `Trust: ${name}`,
        value: (agent) => agent.trust[place] ?? NaN,
        show: (score) => (Number.isNaN(score) ? "" : score.toFixed(2)),
      })),
    ].filter(Boolean);
  }

  runKey() {
    return this.runs.length > 1 ? String(this.runs.indexOf(this.run)) : "";
  }

  agentRow(agent) {
    const cells = this.columns.map(({ value, show = String, text }) =>
      element("td", { className: text ? "" : "n" }, show(value(agent), agent)));
    const row = element("tr", { tabIndex: -1 }, ...cells);
    row.dataset.agent = agent.id;
    return row;
  }

  list() {
    const { population, intent, banned, search = "", sort, rising } = this.place;
    const sought = search.trim().toLowerCase();
    const agents = this.run.agents.filter((agent) =>
      (!population || agent.population.includes(population)) && (!intent || agent.intent.includes(intent))
      && (agent.bans || !banned) && String(agent.id).startsWith(sought));
    const sorted = this.columns.find(({ name }) => name === sort) ?? this.columns.find(({ isDefault }) => isDefault);
    for (const { heading } of this.columns) heading.removeAttribute("aria-sort");
    sorted.heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    agents.sort((one, other) => {
      const [a, b] = [one, other].map(sorted.value);
      // An agent without a value comes last either way.
      if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
      return (rising ? 1 : -1) * (typeof a === "string" ? a.localeCompare(b) : a - b);
    });
    byId("agents").tBodies[0].replaceChildren(...agents.map((agent) => this.rows.get(agent)));
    byId("agents").parentElement.scrollTop = 0;
    const { total, nouns, agents: { length } } = this.run;
    const sample = length < total ? " (a sample)" : "";
    byId("count").textContent = `${count(agents.length)} of ${counted(total, nouns.agent)}${sample}`;
  }

  // Only one row is a stop for Tab, so the trace is always the next.
  makeTabStop(row) {
    if (this.focused) this.focused.tabIndex = -1;
    this.focused = row;
    if (row) row.tabIndex = 0;
  }

  // Within the list alone: the page stays where the browser put it.
  reveal(row) {
    const box = byId("agents").parentElement;
    const top = row.offsetTop - byId("agents").tHead.offsetHeight;
    if (top < box.scrollTop || row.offsetTop + row.offsetHeight > box.scrollTop + box.clientHeight) box.scrollTop = top;
  }

  clicked(event) {
    const row = event.target.closest("tr");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState({ ...this.place, leftList: true }, "");
    this.go({ ...this.place, run: this.runKey(), agent: row.dataset.agent }, "pushState");
    byId("trace").scrollIntoView();
  }

  pressed(event) {
    const row = event.target.closest("tr");
    if (!row) return;
    const { rows } = row.parentElement;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, End: Infinity, Home: -Infinity }[event.key];
    if (event.key === "Enter") {
      row.click();
      byId("trace-title").focus();
    } else if (step) {
      event.preventDefault();
      this.makeTabStop(rows[Math.min(Math.max(row.sectionRowIndex + step, 0), rows.length - 1)]);
      this.focused.focus();
    }
  }
}

if (byId("explorer")) new Explorer(JSON.parse(byId("explorer").lastElementChild.textContent));
