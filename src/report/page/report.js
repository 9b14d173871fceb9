// The page. A side is a description of the records read or written, with a name and a colour.

const data = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555", "#e69f00", "#56b4e9"];
const MATES = { first: "read 1", last: "read 2" };
const REJECTED = "rejected_by_";

const sides = ["input", "output"]
  .flatMap((which) => data.descriptions.filter(({ describes }) => describes === which))
  .map((description, i, all) => ({
    ...description,
    name: all.length > 1 ? ["before", "after"][i] : "",
    colour: i < all.length - 1 ? "#9aa6b2" : COLOURS[0],
  }));
const latest = sides.at(-1);
const sideTitle = (title, side) => [title, side.name].filter(Boolean).join(", ");

function headlineValue({ metric, decimals, percent }, metrics) {
  const value = metrics[metric];
  if (!isKnown(value)) return "NA";
  if (percent) return fixed(100 * value, decimals) + "%";
  return value >= 1e9 ? short(value).replace("B", "G") : fixed(value, decimals);
}

function knownHeadlines(parts) {
  return data.headlines.filter(({ metric }) =>
    parts.some(({ metrics }) => isKnown(metrics[metric])),
  );
}

function heading() {
  const subject =
    sides.length > 1
      ? "before and after filtering"
      : latest.describes === "output"
        ? "written"
        : "read";
  return [
    html("h1", {}, data.sample),
    note(`The records ${subject}. Made by bamsift ${latest.bamsift_version}.`),
    latest.metrics.records === 0 &&
      html(
        "p",
        { class: "fail" },
        latest.metrics.input_records ? "No record was kept." : "The input has no records.",
      ),
  ];
}

function tiles() {
  const tile = (headline) =>
    html(
      "div",
      { class: "tile", id: "tile-" + headline.metric },
      headline.title,
      html("b", {}, headlineValue(headline, latest.metrics)),
      sides.length > 1 &&
        isKnown(sides[0].metrics[headline.metric]) &&
        note(headlineValue(headline, sides[0].metrics) + " before"),
    );
  return html("div", { class: "tiles" }, knownHeadlines(sides).map(tile));
}

function gates() {
  if (!data.gates.length) return null;
  const failed = data.gates.filter(({ passed }) => !passed);
  const verdict = (passed, words) => html("span", { class: passed ? "pass" : "fail" }, words);
  const row = ({ metric, comparison, limit, value, passed }) => [
    `${metric} ${comparison} ${limit}`,
    value,
    verdict(passed, passed ? "pass" : "fail"),
  ];
  const outcome = failed.length ? `${failed.length} of ${data.gates.length} failed` : "all passed";
  return html(
    "section",
    { id: "gates" },
    html("h2", {}, "Gates: ", verdict(!failed.length, outcome)),
    table(
      ["Gate", "Value", "Verdict"],
      [...failed, ...data.gates.filter(({ passed }) => passed)].map(row),
    ),
  );
}

function cyclePoints(rows, value, show) {
  return rows
    .filter((row) => isKnown(value(row)))
    .map((row) => ({
      from: row.cycle - 0.5,
      to: (row.last_cycle ?? row.cycle) + 0.5,
      y: value(row),
      value: show(value(row)),
      place: row.last_cycle
        ? `Cycles ${precise(row.cycle)} to ${precise(row.last_cycle)}`
        : "Cycle " + precise(row.cycle),
    }));
}

function cycleChart(id, title, yLabel, series) {
  const last = Math.max(...series.map(({ points }) => points.at(-1)?.to ?? 0)) - 0.5;
  const cut = sides.some(({ metrics }) => metrics.max_length > last);
  return {
    id,
    title,
    xLabel: "Cycle",
    yLabel,
    series,
    note: cut && `The first ${precise(last)} cycles.`,
  };
}

function qualityChart() {
  const paired = sides.some(({ cycles }) => cycles.last.length);
  const series = sides.flatMap((side) =>
    Object.entries(MATES).map(([mate, name], i) => ({
      name: sideTitle(paired && name, side),
      colour: COLOURS[i],
      dashed: side !== latest,
      points: cyclePoints(
        side.cycles[mate],
        (row) => row.mean_quality,
        (y) => fixed(y, 1),
      ),
    })),
  );
  return cycleChart("quality", "Quality per cycle", "Mean base quality", series);
}

function baseChart([mate, name]) {
  const series = [..."acgtn"].map((letter, i) => ({
    name: letter.toUpperCase(),
    colour: COLOURS[i],
    points: cyclePoints(
      latest.cycles[mate],
      (row) => 100 * row[letter],
      (y) => fixed(y, 1) + "%",
    ),
  }));
  const title = "Bases per cycle" + (latest.cycles.last.length ? ", " + name : "");
  return cycleChart("bases-" + mate, sideTitle(title, latest), "Share of bases (%)", series);
}

function adapterChart([mate, name]) {
  const series = Object.entries(latest.adapters?.[mate] ?? {}).map(([adapter, shares], i) => ({
    name: adapter.replaceAll("_", " "),
    colour: COLOURS[i],
    points: cyclePoints(
      latest.cycles[mate].map((row, at) => ({ ...row, share: shares[at] })),
      (row) => 100 * row.share,
      (y) => fixed(y, 2) + "%",
    ),
  }));
  const title = "Adapters" + (latest.cycles.last.length ? ", " + name : "");
  return (
    series.length &&
    cycleChart(
      "adapters-" + mate,
      sideTitle(title, latest),
      "Reads with it by this cycle (%)",
      series,
    )
  );
}

function firstFewNote(list, what, file) {
  return (
    list.length >= data.most_named && `The first ${list.length} ${what}; ${file} has them all.`
  );
}

function contigChart() {
  const contigs = sides.map((side) => side.contigs ?? []);
  const names = [...new Set(contigs.flat().map(({ name }) => name))];
  const hasDepth = contigs.flat().every((contig) => isKnown(contig.mean_depth));
  const point = ({ name, mapped_records, mean_depth }) => ({
    from: names.indexOf(name),
    to: names.indexOf(name) + 1,
    place: name,
    y: hasDepth ? mean_depth : mapped_records,
    value:
      `${precise(mapped_records)} records` +
      (isKnown(mean_depth) ? `, depth ${short(mean_depth)}` : ""),
  });
  const room = 12,
    every = Math.ceil(
      (names.length * (Math.min(room, Math.max(...names.map((n) => n.length))) + 2)) / 48,
    );
  const label = (name) => (name.length > room ? name.slice(0, room - 1) + "\u2026" : name);
  return {
    id: "contigs",
    title: "Contigs",
    xLabel: "Contigs with reads",
    bars: true,
    xRange: [names.length / 2 - 2, names.length / 2 + 2],
    yLabel: hasDepth ? "Mean depth" : "Mapped records",
    series: sides.map(({ name, colour }, i) => ({ name, colour, points: contigs[i].map(point) })),
    xTicks: names.map((name, i) => [i + 0.5, label(name)]).filter((_, i) => i % every === 0),
    note: firstFewNote(names, "contigs", "the .idxstats file"),
  };
}

function charts() {
  const grid = html("div", { class: "charts" });
  const box = html("input", { type: "checkbox", id: "logarithmic" });
  box.onchange = () => {
    const all = [
      qualityChart(),
      ...HISTOGRAMS.map((kind) => histogramChart(kind, sides, box.checked)),
      contigChart(),
      ...Object.entries(MATES).map(baseChart),
      ...Object.entries(MATES).map(adapterChart),
    ];
    grid.replaceChildren(...all.filter(Boolean).map(drawChart).filter(Boolean));
  };
  box.onchange();
  const unsorted = sides.filter((side) => side.metrics.mapped_reads && !side.coordinate_sorted);
  return (
    grid.hasChildNodes() && [
      html("h2", {}, "Distributions"),
      html("label", { class: "note" }, box, "Logarithmic counts"),
      unsorted.map((side) =>
        note(`The ${side.describes} is not sorted by coordinate, so its depth is unknown.`),
      ),
      grid,
    ]
  );
}

// `rows` are [name, count], and are shown largest first.
function countTable(id, title, titles, rows, whole, remark) {
  const largest = Math.max(...rows.map(([, count]) => count));
  const bar = (count) =>
    html(
      "div",
      { class: "track" },
      html("div", { class: "bar", style: `width: ${(100 * count) / largest}%` }),
    );
  const row = ([name, count]) => [name, precise(count), percent(count, whole), bar(count)];
  return html(
    "section",
    { id },
    html("h2", {}, title),
    remark && note(remark),
    rows.length && table([...titles, ""], rows.sort((a, b) => b[1] - a[1]).map(row)),
  );
}

function rejects() {
  const { metrics } = latest;
  const rows = Object.entries(metrics)
    .filter(([name, count]) => name.startsWith(REJECTED) && count)
    .map(([name, count]) => [name.slice(REJECTED.length), count]);
  return (
    metrics.input_records &&
    countTable(
      "rejects",
      "Reasons for rejection",
      ["Rule", "Records", "Of the input"],
      rows,
      metrics.input_records,
      rows.length
        ? "A record counts under the first rule that it failed."
        : "Every record was kept.",
    )
  );
}

function screenHits() {
  const { screen, metrics } = latest;
  return (
    screen &&
    countTable(
      "screen",
      "Hits in the screen",
      ["Sequence", "Reads", "Of those screened"],
      screen.map(({ name, reads }) => [name, reads]),
      metrics.screened_reads,
      screen.length
        ? "The sequences with the most hits; the summary has them all."
        : "No read was a hit.",
    )
  );
}

// `key` names a list of the description, each of whose items has an ID and metrics.
function partsTable(key, title, shownSides) {
  const parts = shownSides.flatMap((side) => (side[key] ?? []).map((part) => ({ ...part, side })));
  const columns = knownHeadlines(parts);
  const remark = firstFewNote(latest[key] ?? [], title.toLowerCase(), "the .json file");
  const row = ({ id, side, metrics }) => [
    shownSides.length > 1 ? sideTitle(id, side) : id,
    ...columns.map((column) => headlineValue(column, metrics)),
  ];
  return (
    parts.length &&
    html(
      "section",
      { id: key },
      html("h2", {}, title),
      remark && note(remark),
      table(["ID", ...columns.map((column) => column.title)], parts.map(row)),
    )
  );
}

function allMetrics() {
  const row = (name) => [
    name,
    ...sides.map(({ metrics }) => (name in metrics ? precise(metrics[name]) : "")),
  ];
  return html(
    "details",
    { id: "metrics" },
    html("summary", {}, "All metrics"),
    note("man bamsift-qc defines them."),
    table(
      ["Metric", ...sides.map(({ name }) => name || "Value")],
      Object.keys(latest.metrics).map(row),
    ),
  );
}

document.title = data.sample + " \u2013 bamsift";
document.body.append(
  html(
    "main",
    {},
    heading(),
    tiles(),
    gates(),
    charts(),
    rejects(),
    screenHits(),
    partsTable("read_groups", "Read groups", sides),
    partsTable("libraries", "Libraries", [latest]),
    allMetrics(),
  ),
);
