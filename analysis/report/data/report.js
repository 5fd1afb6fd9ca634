// Draws the charts, the menu and the signs of hidden columns. Users' text stays in text nodes.
"use strict";

const INK = "#1F2933";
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
// Under a finger, a swipe must scroll the page rather than zoom a chart.
const TOUCH = matchMedia("(pointer: coarse), (max-width: 40rem)").matches;
const CONFIG = {
  responsive: true, displaylogo: false, typesetMath: false, modeBarButtons: [["toImage", "resetScale2d"]],
  ...(TOUCH && { displayModeBar: false, showAxisDragHandles: false }),
};

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function draw(target, { data, layout }) {
  return Plotly.react(target, data, { template: TEMPLATE, ...layout, ...(TOUCH && { dragmode: false }) }, CONFIG);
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

// Phones show no scroll bar, so nothing else would say that a table goes on.
function signHiddenColumns() {
  for (const box of document.querySelectorAll(".scroll")) {
    const sign = element("p", { className: "sideways", hidden: true }, "Scroll sideways for more columns →");
    box.before(sign);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => {
      sign.hidden = box.scrollWidth <= box.clientWidth + 1;
    }));
    observer.observe(box);
    observer.observe(box.firstElementChild);
  }
}

// The address holds the explorer's place, which following this link would lose.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  byId("content").focus();
});
buildMenu();
drawCharts();
signHiddenColumns();
document.addEventListener("toggle", drawCharts, true);
