"use strict";

const figures = JSON.parse(document.getElementById("figures").textContent);
const charts = [...document.querySelectorAll(".chart")];
const monthCharts = charts.filter((chart) => figureOf(chart).layout.xaxis.categoryarray);
const PIXELS_PER_TICK = 90;
const FULL_NETWORK_WIDTH = 500;
const CHOSEN_MONTH = {
  type: "rect",
  yref: "paper",
  y0: -0.03,
  y1: 1,
  layer: "below",
  fillcolor: "#ffd975",
  line: { color: "#ffd975", width: 3 },
};

function figureOf(chart) {
  return figures[chart.dataset.figure];
}

function draw(chart) {
  const { data, layout } = structuredClone(figureOf(chart));
  layout.xaxis.nticks = Math.floor(chart.clientWidth / PIXELS_PER_TICK);
  if (!monthCharts.includes(chart)) {
    const { marker } = data.at(-1);
    marker.size = marker.size.map((size) => (size * chart.clientWidth) / FULL_NETWORK_WIDTH);
  }
  // On a touch screen a drag must scroll the page.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  return Plotly.newPlot(chart, data, layout, {
    responsive: true,
    displaylogo: false,
    showTips: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { format: "svg", filename: chart.dataset.figure },
  });
}

function connectSpanSwitches() {
  const switches = document.querySelectorAll(".all-months");
  for (const changed of switches) {
    changed.addEventListener("change", () => {
      for (const other of switches) other.checked = changed.checked;
      for (const chart of monthCharts) {
        const { categoryarray, range } = figureOf(chart).layout.xaxis;
        const shown = changed.checked ? [-0.5, categoryarray.length - 0.5] : [...range];
        Plotly.relayout(chart, { "xaxis.range": shown });
      }
    });
  }
}

function connectMonthChooser() {
  const [select, earlier, later, chart] = ["month", "earlier", "later", "influencers-chart"].map(
    (id) => document.getElementById(id),
  );
  if (!select) return;

  // The options, the table's bodies and the bars all list the same months in the same order.
  function choose(index) {
    select.selectedIndex = index;
    earlier.disabled = index === 0;
    later.disabled = index === select.length - 1;
    document.querySelectorAll("#ranking tbody").forEach((body, i) => (body.hidden = i !== index));
    const { xaxis, shapes = [] } = figureOf(chart).layout;
    const at = xaxis.categoryarray.indexOf(select.value);
    const band = { ...CHOSEN_MONTH, x0: at - 0.5, x1: at + 0.5 };
    Plotly.relayout(chart, { shapes: [...shapes, band] });
  }
  select.addEventListener("change", () => choose(select.selectedIndex));
  earlier.addEventListener("click", () => choose(select.selectedIndex - 1));
  later.addEventListener("click", () => choose(select.selectedIndex + 1));
  chart.on("plotly_click", ({ points }) => choose(points[0].pointIndex));
  choose(select.selectedIndex);
}

async function start() {
  for (const chart of charts) {
    await draw(chart);
    // Let the browser show each chart before it works on the next.
    await new Promise((resolve) => setTimeout(resolve));
  }
  connectSpanSwitches();
  connectMonthChooser();
  document.body.classList.add("ready");
}

start();
