// Building blocks. Text enters the page only as text nodes, never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function note(text) {
  return html("p", { class: "note" }, text);
}

function table(titles, rows) {
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const lines = [line("th", titles), ...rows.map((row) => line("td", row))];
  return html("div", { class: "table" }, html("table", {}, lines));
}

const isKnown = (value) => typeof value === "number";
const sum = (values) => values.reduce((total, value) => total + value, 0);

function fixed(value, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en-US", digits);
}

function precise(value) {
  if (!isKnown(value)) return "NA";
  if (Number.isInteger(value)) return fixed(value, 0);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 6 });
}

function short(value) {
  const notation = value >= 1e4 ? "compact" : "standard";
  return value.toLocaleString("en-US", { notation, maximumSignificantDigits: 4 });
}

function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return share.toLocaleString("en-US", { maximumSignificantDigits: share < 1 ? 2 : 4 }) + "%";
}
