// A chart is {id, title, xLabel, yLabel, series, note}, and may have xRange, xTicks,
// finestTick, bars and logarithmic.
// A series is {name, colour, dashed, points}. A point is {from, to, y, place, value}: it spans
// from..to on the x axis, and its last two are shown on hover.

const WIDTH = 400,
  HEIGHT = 230,
  LEFT = 58,
  RIGHT = 384,
  TOP = 10,
  BOTTOM = 190;

function roundStep(range, smallest) {
  const power = 10 ** Math.floor(Math.log10(range / 5));
  return Math.max(smallest, power * [1, 2, 5, 10].find((n) => range / (n * power) <= 6));
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step),
    last = Math.floor(high / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step + 0);
}

function xAxis(chart, points) {
  const ends = [...(chart.xRange ?? []), ...points.flatMap((p) => [p.from, p.to])];
  const low = Math.min(...ends),
    high = Math.max(...ends);
  const ticks = multiples(roundStep(high - low, chart.finestTick ?? 1), low, high);
  return {
    at: (x) => LEFT + ((RIGHT - LEFT) * (x - low)) / (high - low),
    ticks: chart.xTicks ?? ticks.map((x) => [x, short(x)]),
  };
}

function yAxis(chart, points) {
  const highest = Math.max(...points.map((p) => p.y)) || 1;
  const place = (share) => BOTTOM - (BOTTOM - TOP) * Math.max(0, share);
  if (chart.logarithmic) {
    const top = Math.max(1, Math.ceil(Math.log10(highest)));
    const ticks = multiples(Math.ceil(top / 6), 0, top).map((power) => 10 ** power);
    return { at: (y) => place((Math.log10(y) + 0.5) / (top + 0.5)), ticks };
  }
  const step = roundStep(highest, points.every((p) => Number.isInteger(p.y)) ? 1 : 0);
  const top = step * Math.ceil(highest / step);
  return { at: (y) => place(y / top), ticks: multiples(step, 0, top) };
}

function drawAxes(chart, x, y) {
  const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  const label = (words, transform) =>
    svg("text", { class: "label", "text-anchor": "middle", transform }, words);
  return [
    y.ticks.map((tick) => [
      line("grid", LEFT, y.at(tick), RIGHT, y.at(tick)),
      text(LEFT - 5, y.at(tick) + 4, "end", short(tick)),
    ]),
    x.ticks.map(([tick, words]) => [
      line("axis", x.at(tick), BOTTOM, x.at(tick), BOTTOM + 4),
      text(x.at(tick), BOTTOM + 16, "middle", words),
    ]),
    line("axis", LEFT, BOTTOM, RIGHT, BOTTOM),
    label(chart.xLabel, `translate(${(LEFT + RIGHT) / 2} ${HEIGHT - 6})`),
    label(chart.yLabel, `translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)`),
  ];
}

const middle = (point) => (point.from + point.to) / 2;

function drawSeries(chart, { points, colour, dashed }, x, y) {
  if (chart.bars) {
    const bar = (p) => {
      const gap = x.at(p.to) - x.at(p.from) > 6 ? 0.5 : 0;
      const top = p.y ? Math.min(y.at(p.y), BOTTOM - 1) : BOTTOM;
      return `M${x.at(p.from) + gap} ${BOTTOM}V${top}H${x.at(p.to) - gap}V${BOTTOM}Z`;
    };
    return svg("path", { d: points.map(bar).join(""), fill: colour, opacity: 0.8 });
  }
  return svg("path", {
    d: "M" + points.map((p) => `${x.at(middle(p))} ${y.at(p.y)}`).join("L") + "h0",
    fill: "none",
    stroke: colour,
    "stroke-width": 1.5,
    "stroke-linecap": "round",
    "stroke-dasharray": dashed ? "3 4" : "none",
  });
}

function followPointer(picture, series, points, x) {
  const tip = html("div", { class: "tip", hidden: "" });
  const cursor = svg("path", { class: "cursor" });
  picture.append(cursor);
  picture.onpointermove = (event) => {
    const box = picture.getBoundingClientRect();
    const at = ((event.clientX - box.left) * WIDTH) / box.width;
    const distance = (p) => Math.max(x.at(p.from) - at, at - x.at(p.to));
    const nearest = points.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const values = series.flatMap(({ name, points }) =>
      points.filter((p) => p.from === nearest.from).map((p) => (name ? name + ": " : "") + p.value),
    );
    tip.textContent = [nearest.place, ...values].join("\n");
    tip.style.cssText = at > WIDTH / 2 ? "left: 70px" : "right: 16px";
    tip.hidden = false;
    cursor.setAttribute("d", `M${x.at(middle(nearest))} ${TOP}V${BOTTOM}`);
  };
  picture.onpointerleave = () => {
    tip.hidden = true;
    cursor.removeAttribute("d");
  };
  return tip;
}

function drawLegend(series) {
  const entry = ({ name, colour, dashed }) => {
    const style = `color: ${colour}; border-top-style: ${dashed ? "dotted" : "solid"}`;
    return name && [html("span", {}, html("i", { style }), name), " "];
  };
  return html("div", { class: "legend" }, series.map(entry));
}

// A chart without points is left out.
function drawChart(chart) {
  const series = chart.series.filter(({ points }) => points.length);
  const points = series.flatMap(({ points }) => points);
  if (!points.length) return null;
  const x = xAxis(chart, points),
    y = yAxis(chart, points);
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": chart.title },
    drawAxes(chart, x, y),
    series.map((one) => drawSeries(chart, one, x, y)),
  );
  return html(
    "figure",
    { id: chart.id },
    html("h3", {}, chart.title),
    picture,
    drawLegend(series),
    chart.note && note(chart.note),
    followPointer(picture, series, points, x),
  );
}
