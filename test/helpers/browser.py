"""Opening a report in headless Chromium, and reading what it shows."""

import html
import json
import re
from pathlib import Path

# Runs after the page's own script, and moves the pointer along every chart.
PROBE = """<script>
const texts = (node, selector) => [...node.querySelectorAll(selector)].map((n) => n.textContent);
const byId = (selector, read) =>
  Object.fromEntries([...document.querySelectorAll(selector)].map((n) => [n.id, read(n)]));

function hover(figure) {
  const picture = figure.querySelector("svg"), tip = figure.querySelector(".tip"), seen = new Set();
  const box = picture.getBoundingClientRect();
  picture.getBoundingClientRect = () => box;
  for (let clientX = box.left; clientX < box.right; clientX += 0.5) {
    picture.dispatchEvent(new PointerEvent("pointermove", { clientX }));
    if (!tip.hidden) seen.add(tip.textContent);
  }
  return [...seen].map((text) => text.split("\\n"));
}

const shown = {
  title: document.title,
  text: document.querySelector("main").innerText,
  tiles: byId(".tile", (tile) => texts(tile, "b, p")),
  tables: byId("section, details", (part) =>
    [...part.querySelectorAll("tr")].slice(1).map((row) => texts(row, "td"))),
  charts: byId("figure", (figure) => ({
    labels: texts(figure, ".label"), note: texts(figure, ".note").join(), tips: hover(figure),
  })),
  tags: [...new Set([...document.querySelectorAll("main *")].map((n) => n.localName))],
  fetched: performance.getEntriesByType("resource").length,
};
document.getElementById("logarithmic")?.click();
shown.drawing = document.querySelector("main").innerHTML;
document.body.textContent = JSON.stringify(shown);
</script>"""


def open_page(chromium, path: Path):
    """What the page shows, having checked that it is small, offline and free of errors."""
    assert path.stat().st_size < 1_000_000
    copy = chromium.folder / "probed.html"
    copy.write_text(path.read_text().replace("</body>", PROBE + "</body>"))
    # The sandbox does not start as root, or in most containers.
    result = chromium("--no-sandbox --enable-logging=stderr --dump-dom", copy.as_uri())
    assert "CONSOLE" not in result.stderr
    body = re.search(r"<body>(.*)</body>", result.stdout.decode(), re.S)
    shown = json.loads(html.unescape(body[1]))
    assert shown["fetched"] == 0
    assert not re.search("NaN|undefined|Infinity", shown["drawing"])
    return shown
