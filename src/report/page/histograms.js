// Charts of the description's histograms, which list [start, count] for each bin that is in use.

// A bin for each value below 2^exact, and then 2^steps for each doubling.
const doubling = (exact, steps) => (start) =>
  start < 2 ** exact ? 1 : 2 ** (Math.floor(Math.log2(start)) - steps);

const WIDE = { width: doubling(10, 4) };
const COUNTS = { width: doubling(5, 2), unit: "Reads" };
const DEEPEST = 1000;

// `scale` makes the starts whole numbers, and `step` is what one of those is worth on the axis.
// `widths` are those into which every narrower bin fits whole.
const HISTOGRAMS = [
  {
    id: "mapq",
    title: "Mapping quality",
    xLabel: "MAPQ",
    span: [0, 60],
    whole: true,
    remark: "Without duplicates, QC failures and MAPQ 255.",
  },
  {
    id: "insert_size",
    title: "Insert size",
    xLabel: "Insert size (bases)",
    unit: "Pairs",
    ...WIDE,
  },
  { id: "length", title: "Read length", xLabel: "Length (bases)", ...WIDE },
  {
    id: "identity",
    title: "Identity",
    xLabel: "Identity (%)",
    scale: 1000,
    step: 0.1,
    width: (start) => (start < 900 ? 10 : 1),
    widths: [1, 2, 5, 10],
    trimsLow: true,
    span: [980, 1000],
  },
  {
    id: "errors",
    title: "Errors per read",
    xLabel: "Mismatched, inserted and deleted bases",
    ...COUNTS,
  },
  { id: "gain", title: "Gain from rescoring", xLabel: "Gain in score", ...COUNTS },
  {
    id: "gc_percent",
    title: "GC content",
    xLabel: "GC (%)",
    span: [0, 100],
    whole: true,
    widths: [2],
  },
  {
    id: "depth",
    title: "Depth of covered positions",
    xLabel: "Depth",
    unit: "Positions",
    overflow: DEEPEST + 1,
  },
].map((kind) => ({
  unit: "Reads",
  scale: 1,
  step: 1,
  width: () => 1,
  span: [],
  overflow: Infinity,
  widths: Array.from({ length: 33 }, (_, power) => 2 ** power),
  ...kind,
}));

const MOST_BARS = 128,
  FEWEST_BARS = 12,
  TAIL = 0.005;

// The start of the bin in which this share of the count is reached.
function quantile(bins, share) {
  let left = share * sum(bins.map(([, count]) => count));
  return (bins.find(([, count]) => (left -= count) <= 0) ?? bins.at(-1))[0];
}

// A thin tail would squeeze the rest of the picture.
function visibleRange(kind, sides) {
  const used = sides.filter((bins) => bins.length),
    tail = kind.whole ? 0 : TAIL;
  const low = Math.min(
    ...kind.span,
    ...used.map((bins) => quantile(bins, kind.trimsLow ? tail : 0)),
  );
  const high = Math.max(
    ...kind.span,
    ...used.map((bins) => quantile(bins, kind.trimsLow ? 1 : 1 - tail)),
  );
  const margin = Math.ceil(Math.max(0, FEWEST_BARS - (high - low)) / 2);
  return [Math.max(0, low - margin), high + margin];
}

// Joins the bins that are narrower than `width`. The overflow bin stays apart, after the others.
function joinBins(kind, bins, width, [low, high]) {
  const bars = new Map();
  for (const [start, count] of bins) {
    const size = Math.max(width, kind.width(start)),
      overflows = start === kind.overflow;
    const first = size * (overflows ? Math.ceil(start / size) : Math.floor(start / size));
    if (start - (start % size) > high || first + size <= low) continue;
    bars.set(first, { first, size, overflows, count: count + (bars.get(first)?.count ?? 0) });
  }
  return [...bars.values()];
}

function describeBar(kind, { first, size, overflows }) {
  const value = (x) => precise(Number((x * kind.step).toFixed(1)));
  if (overflows) return "over " + value(kind.overflow - 1);
  if (kind.scale > 1)
    return first === kind.scale ? value(first) : `${value(first)} to under ${value(first + size)}`;
  const last = Math.min(first + size, kind.overflow) - 1;
  return last === first ? value(first) : `${value(first)} to ${value(last)}`;
}

// A bar that is wider than the others is lowered in proportion, so that areas compare.
function histogramChart(kind, sides, logarithmic) {
  const all = sides.map(({ histograms }) =>
    (histograms[kind.id] ?? []).map(([start, count]) => [Math.round(start * kind.scale), count]),
  );
  if (!all.some((bins) => bins.length)) return null;
  const range = visibleRange(kind, all);
  const width =
    kind.widths.find((w) => (range[1] - range[0]) / w <= MOST_BARS) ?? kind.widths.at(-1);
  const edge = (x) => (x - 0.5) * kind.step;
  const notes = [];
  const series = sides.map((side, i) => {
    const bars = joinBins(kind, all[i], width, range);
    const total = sum(all[i].map(([, count]) => count));
    const hidden = total - sum(bars.map(({ count }) => count));
    if (hidden) notes.push(`${precise(hidden)} (${percent(hidden, total)}) ${side.name}`.trim());
    const points = bars.map((bar) => ({
      from: edge(bar.first),
      to: edge(bar.first + bar.size),
      y: (bar.count * width) / bar.size,
      place: `${kind.xLabel}: ${describeBar(kind, bar)}`,
      value: `${precise(bar.count)} ${kind.unit.toLowerCase()} (${percent(bar.count, total)})`,
    }));
    return { name: side.name, colour: side.colour, points };
  });
  const even = series.every(({ points }) => points.every((p) => p.to - p.from < 1.5 * kind.step));
  const overflows =
    range[1] >= kind.overflow && `The last bar is all over ${precise(kind.overflow - 1)}.`;
  return {
    id: kind.id,
    title: kind.title,
    xLabel: kind.xLabel,
    series,
    bars: true,
    logarithmic,
    yLabel: even ? kind.unit : `${kind.unit} per bin of ${precise(width * kind.step)}`,
    xRange: [edge(range[0]), edge(range[1] + 1)],
    finestTick: kind.step,
    note: [notes.length && `Beyond the axis: ${notes.join(", ")}.`, overflows, kind.remark]
      .filter(Boolean)
      .join(" "),
  };
}
