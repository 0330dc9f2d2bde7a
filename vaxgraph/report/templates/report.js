"use strict";

const { pictures, sheets } = JSON.parse(document.getElementById("data").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const charts = all(".chart");
const networks = charts.filter((chart) => pictures[chart.id].graph);
const PIXELS_PER_TICK = 100;
const PNG_SCALE = 3;
const HIGHLIGHT = "#ffb000";
// For each chart: the width that it was drawn at, and what the reader has marked in it.
const widths = new Map();
const marks = new Map();

function figureOf(name) {
  const { data, layout, whole } = pictures[name];
  const figure = structuredClone({ data, layout });
  if (whole && byId("whole").checked) Object.assign(figure.layout.xaxis, structuredClone(whole));
  return figure;
}

function fit({ data, layout }, chart) {
  const scale = chart.clientWidth / layout.width;
  layout.width = chart.clientWidth;
  if (pictures[chart.id].scaled) {
    layout.height = Math.floor(layout.height * scale);
    for (const { marker, textfont } of data) {
      if (marker) marker.size = marker.size.map((size) => size * scale);
      if (textfont) textfont.size *= scale;
    }
  }
  const { xaxis } = layout;
  const { pixelsPerTick = xaxis.categoryarray && PIXELS_PER_TICK, pixelsOfLabels = 0 } = pictures[chart.id];
  if (pixelsPerTick) {
    const every = Math.ceil((xaxis.tickvals.length * pixelsPerTick) / (layout.width - pixelsOfLabels));
    const keep = (_, index) => index % every === every >> 1;
    Object.assign(xaxis, { tickvals: xaxis.tickvals.filter(keep), ticktext: xaxis.ticktext.filter(keep) });
  }
}

function draw(chart) {
  const figure = figureOf(chart.id);
  const { data, layout } = figure;
  const first = !widths.has(chart);
  widths.set(chart, chart.clientWidth);
  fit(figure, chart);
  marks.get(chart)?.(figure);
  if (networks.includes(chart)) {
    // On a touch screen a drag must scroll the page, until the reader has zoomed in.
    const [low, high] = (chart.layout ?? layout).xaxis.range;
    const zoomed = high - low < 2 * layout.xaxis.range[1] - 1;
    layout.dragmode = zoomed || !matchMedia("(pointer: coarse)").matches ? "pan" : false;
    if (!first) for (const axis of ["xaxis", "yaxis"]) layout[axis].range = [...chart.layout[axis].range];
  }
  Plotly.react(chart, data, layout, { displayModeBar: false, showTips: false });
  // With these, print can scale the chart to the paper.
  chart.style.setProperty("--shape", `${layout.width} / ${layout.height}`);
  for (const svg of all(".main-svg", chart)) {
    svg.setAttribute("viewBox", `0 0 ${layout.width} ${layout.height}`);
  }
  if (first) chart.on("plotly_click", ({ points }) => clicked(chart, points[0]));
}

function redraw(chart) {
  if (widths.has(chart)) draw(chart);
}

function clicked(chart, point) {
  if (chart.id === "influencer-classes") chooseMonth(point.pointIndex);
  if (networks.includes(chart) && point.customdata !== undefined) {
    markUsers(chart, [point.customdata]);
    redraw(chart);
  }
}

function drawLazily() {
  const near = new Set();
  const drawNear = () => {
    for (const chart of near) {
      const stale = widths.get(chart) !== chart.clientWidth;
      if (stale && !chart.closest(".away") && !matchMedia("print").matches) draw(chart);
    }
  };
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
      drawNear();
    },
    { rootMargin: "400px" },
  );
  charts.forEach((chart) => watcher.observe(chart));
  addEventListener("resize", drawNear);
  addEventListener("beforeprint", () => {
    charts.filter((chart) => !widths.has(chart)).forEach(draw);
    all("details").forEach((notes) => (notes.open = true));
  });
  byId("whole")?.addEventListener("change", () => charts.filter(({ id }) => pictures[id].whole).forEach(redraw));
}

function connectTabs() {
  for (const tabs of all(".tabs")) {
    const buttons = all("button", tabs);
    const views = all(".view", tabs.parentElement);
    buttons.forEach((button, chosen) =>
      button.addEventListener("click", () => {
        buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
        views.forEach((view, index) => view.classList.toggle("away", index !== chosen));
        all(".chart", views[chosen]).forEach(draw);
      }),
    );
  }
}

function connectContents() {
  const links = all("nav a");
  const watcher = new IntersectionObserver(
    (entries) => {
      const current = entries.find((entry) => entry.isIntersecting)?.target;
      for (const link of current ? links : []) {
        if (link.hash !== `#${current.id}`) link.removeAttribute("aria-current");
        else {
          link.setAttribute("aria-current", "true");
          link.parentElement.scrollLeft = link.offsetLeft - innerWidth / 3;
        }
      }
    },
    { rootMargin: "-20% 0px -79% 0px" },
  );
  all("section").forEach((section) => watcher.observe(section));
}

async function save(name, kind) {
  const link = document.createElement("a");
  link.download = `${name}.${kind}`;
  if (kind === "csv") {
    link.href = `data:text/csv;charset=utf-8,${encodeURIComponent(sheets[name])}`;
  } else {
    const figure = figureOf(name);
    const { width, height } = Object.assign(figure.layout, structuredClone(pictures[name].frame));
    const scale = kind === "png" ? PNG_SCALE : 1;
    link.href = await Plotly.toImage(figure, { format: kind, width, height, scale });
  }
  link.click();
}

function chooseMonth(place) {
  const select = byId("month");
  const index = [...select.options].findIndex((option) => Number(option.value) === place);
  if (index < 0) return;
  select.selectedIndex = index;
  byId("earlier").disabled = index === 0;
  byId("later").disabled = index === select.length - 1;
  all("#ranking tbody").forEach((body, other) => (body.hidden = other !== index));
  const band = { type: "rect", x0: place - 0.5, x1: place + 0.5, yref: "paper", y0: 0, y1: 1 };
  const look = { layer: "below", fillcolor: HIGHLIGHT, line: { color: HIGHLIGHT, width: 3 } };
  const chart = byId("influencer-classes");
  marks.set(chart, ({ layout }) => (layout.shapes = [...(layout.shapes ?? []), { ...band, ...look }]));
  redraw(chart);
}

function connectMonths() {
  const select = byId("month");
  const move = (by) => chooseMonth(Number(select.options[select.selectedIndex + by].value));
  select.addEventListener("change", () => move(0));
  byId("earlier").addEventListener("click", () => move(-1));
  byId("later").addEventListener("click", () => move(1));
  move(0);
}

// Ring some users, draw their ties, and fade all whom they are not tied to.
function markUsers(chart, nodes) {
  if (!nodes.length) return marks.delete(chart);
  const { x, y, pairs } = pictures[chart.id].graph;
  const ties = pairs.filter((pair) => pair.some((node) => nodes.includes(node)));
  const near = new Set([...nodes, ...ties.flat()]);
  const along = (places) => ties.flatMap(([a, b]) => [places[a], places[b], null]);
  const quiet = { type: "scatter", hoverinfo: "skip", showlegend: false };
  marks.set(chart, ({ data }) => {
    for (const trace of data) {
      if (trace.marker) trace.marker.opacity = trace.customdata.map((node) => (near.has(node) ? 1 : 0.15));
      else trace.opacity = 0.2;
    }
    data.unshift({ ...quiet, mode: "lines", x: along(x), y: along(y), line: { color: "#1c2230", width: 0.6, simplify: false } });
    const ring = { symbol: "circle-open", size: 28, color: HIGHLIGHT, line: { width: 3 } };
    data.push({ ...quiet, name: "marked", mode: "markers", x: nodes.map((node) => x[node]), y: nodes.map((node) => y[node]), marker: ring });
  });
}

function connectSearch() {
  const usersOf = (chart) => pictures[chart.id].graph.user;
  const named = [...new Set(networks.flatMap(usersOf).filter(Boolean))].sort();
  const bare = (name) => name.trim().toLowerCase().replace(/^@/, "");
  const hint = byId("sought").value;
  byId("named").append(...named.map((name) => new Option("", name)));
  byId("search").addEventListener("input", ({ target }) => {
    const typed = bare(target.value);
    const exact = named.filter((name) => bare(name) === typed);
    const found = exact.length ? exact : named.filter((name) => typed && bare(name).includes(typed));
    const places = networks.map((chart) => {
      const nodes = usersOf(chart).flatMap((name, node) => (found.includes(name) ? [node] : []));
      markUsers(chart, nodes);
      redraw(chart);
      return `${nodes.length} ${chart.id.replace("network-", "")}`;
    });
    const none = "No influencer here has that name. Other users are not named.";
    byId("sought").value = !typed ? hint : found.length ? `Found: ${places.join(", ")}.` : none;
  });
}

async function zoom(chart, factor) {
  const update = {};
  for (const axis of ["xaxis", "yaxis"]) {
    const [low, high] = chart.layout[axis].range;
    const [middle, half] = [(low + high) / 2, ((high - low) / 2) * factor];
    update[`${axis}.range`] = factor ? [middle - half, middle + half] : [...pictures[chart.id].layout[axis].range];
  }
  if (!factor) marks.delete(chart);
  await Plotly.relayout(chart, update);
  draw(chart);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".save button")) save(target.parentElement.dataset.name, target.value);
  if (target.matches(".zoom button")) zoom(target.closest("figure").querySelector(".chart"), Number(target.value));
});
connectTabs();
connectContents();
if (byId("month")) connectMonths();
if (networks.length) connectSearch();
drawLazily();
document.body.classList.add("ready");
