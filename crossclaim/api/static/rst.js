// Render an RST diagram in Mann and Thompson's notation: EDUs in a row, a horizontal line over each span, a vertical
// line to each nucleus, an arrow from each satellite to its nucleus, and diagonal lines to the nuclei of a multinuclear
// relation.

import { createSvgElement, h } from "./dom.js";
import { detectDirection } from "./text.js";

const COLUMN_WIDTH = 150;
const LEVEL_HEIGHT = 46;
const SPAN_INSET = 7;

// Render the subtree over `edus[first]` to `edus[stop - 1]`. `tree` lists the spans of the whole document.
export function renderRstDiagram(edus, tree, { first, stop }, { language, isHighlighted }) {
  const spans = new Map(
    tree.filter((span) => first <= span.first && span.stop <= stop).map((span) => [`${span.first}-${span.stop}`, span]),
  );
  const getChildRanges = (span) => [[span.first, span.split], [span.split, span.stop]];
  const direction = detectDirection(edus.slice(first, stop).map((edu) => edu.text).join(" "));
  const width = (stop - first) * COLUMN_WIDTH;
  const getX = (index) =>
    direction === "rtl" ? width - (index - first) * COLUMN_WIDTH : (index - first) * COLUMN_WIDTH;

  // A span's `height` is 1 + the maximum height of its children. `anchorX` is its nucleus's, or the mean of two nuclei.
  const layouts = new Map();
  const getLayout = ([start, end]) => layouts.get(`${start}-${end}`) ?? { height: 0, anchorX: getX(start + 0.5) };
  for (const [key, span] of [...spans].reverse()) {
    const [left, right] = getChildRanges(span).map(getLayout);
    const anchorX = { NS: left.anchorX, SN: right.anchorX, NN: (left.anchorX + right.anchorX) / 2 }[span.nuclearity];
    layouts.set(key, { height: 1 + Math.max(left.height, right.height), anchorX });
  }
  const rootHeight = getLayout([first, stop]).height;
  const getY = (height) => (rootHeight - height) * LEVEL_HEIGHT + 20;
  const renderLine = (x1, y1, x2, y2, className) => createSvgElement("line", { x1, y1, x2, y2, class: className });
  const renderLabel = (x, y, text, className) => createSvgElement("text", { x, y, class: className }, text);
  const renderSpanLine = (start, end, height) =>
    renderLine(
      Math.min(getX(start), getX(end)) + SPAN_INSET, getY(height),
      Math.max(getX(start), getX(end)) - SPAN_INSET, getY(height),
      "span",
    );

  const shapes = edus.slice(first, stop).map((_, index) => renderSpanLine(first + index, first + index + 1, 0));
  const rolesByEdu = new Map();
  for (const span of spans.values()) {
    const { height, anchorX } = getLayout([span.first, span.stop]);
    const [childY, children] = [getY(height - 1), getChildRanges(span).map(getLayout)];
    shapes.push(
      renderSpanLine(span.first, span.stop, height),
      renderLabel(Math.min(getX(span.first), getX(span.stop)) + SPAN_INSET, getY(height) - 4,
        `${span.first + 1}–${span.stop}`, "range"),
    );
    for (const [index, child] of children.entries()) {
      if (child.height < height - 1)
        shapes.push(renderLine(child.anchorX, childY, child.anchorX, getY(child.height), "drop"));
      if (!child.height)
        rolesByEdu.set(getChildRanges(span)[index][0],
          `${span.nuclearity[index] === "N" ? "Nucleus" : "Satellite"} of ${span.relation}`);
    }
    if (span.nuclearity === "NN") {
      shapes.push(
        children.map((child) => renderLine(anchorX, getY(height), child.anchorX, childY)),
        renderLabel(anchorX, childY - 8, span.relation, "relation"),
      );
    } else {
      const startX = children[span.nuclearity.indexOf("S")].anchorX;
      const [endX, labelX] = [anchorX + 4 * Math.sign(startX - anchorX), (startX + anchorX) / 2];
      shapes.push(
        renderLine(anchorX, getY(height), anchorX, childY),
        createSvgElement("path", {
          d: `M${startX} ${childY} ` +
            `C${startX} ${childY - 30} ${endX + (startX - endX) / 5} ${childY - 30} ${endX} ${childY - 2}`,
          "marker-end": "url(#arrow)",
        }),
        renderLabel(labelX, childY - 27, span.relation, "relation"),
      );
    }
  }
  const arrowMarker = createSvgElement("marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    createSvgElement("polygon", { points: "0,0 8,4 0,8" }));
  const renderEdu = (edu, index) =>
    h("li", { "data-unit": first + index },
      h("span.number", first + index + 1),
      h("span.unseen", { lang: "en" }, `${rolesByEdu.get(first + index) ?? "The whole"}: `),
      isHighlighted(edu) ? h("mark", edu.text) : edu.text);
  return h("div.rst", { dir: direction, tabindex: 0, role: "group", "aria-label": "RST diagram" },
    createSvgElement("svg", { width, height: getY(0) + 2, "aria-hidden": "true" }, arrowMarker, shapes),
    h("ol", { lang: language, style: `grid-auto-columns: ${COLUMN_WIDTH}px` }, edus.slice(first, stop).map(renderEdu)));
}
