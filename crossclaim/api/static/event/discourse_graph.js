// Lay out the EDUs of two reports in two columns, with the RST trees outside and the lexical edges between them.

import { h } from "../dom.js";
import { buildPassageHref } from "../routes.js";
import { getTextAttributes, toCodePoints } from "../text.js";

const EDU_WIDTH = 290;
const COLUMN_GAP = 130;
const LEVEL_WIDTH = 22;
const LINE_HEIGHT = 16;
// In characters. A full-width character counts as 2 and a combining mark as 0.
const MAX_LINE_WIDTH = 42;
const MAX_LINE_COUNT = 4;
const MAX_EDU_COUNT = 400;

// Return the `graphSpec` for `renderCanvas`. A node's `side` is -1 for the left report and 1 for the right.
export function buildDiscourseGraph({ nodes, edges }, reportIds) {
  const rstEdgesBySource = Map.groupBy(edges.filter((edge) => edge.kind === "RST"), (edge) => edge.source);
  const positionedNodes = new Map();
  for (const [index, reportId] of [...new Set(reportIds)].entries()) {
    const [side, reportNodes] = [index ? 1 : -1, nodes.filter((node) => node.document === reportId)];
    let y = 0;
    for (const edu of reportNodes.filter((node) => node.kind === "EDU").slice(0, MAX_EDU_COUNT)) {
      const lines = wrapText(edu.text);
      const height = LINE_HEIGHT * lines.length + 10;
      positionedNodes.set(edu.id, {
        ...edu, label: lines.join("\n"), height, level: 0, side,
        x: (side * (EDU_WIDTH + COLUMN_GAP)) / 2, y: y + height / 2,
      });
      y += height + 8;
    }
    // Shorter spans come first, so that children are positioned before their parent.
    for (const span of reportNodes
      .filter((node) => node.kind === "SPAN")
      .sort((left, right) => left.end - left.start - right.end + right.start)) {
      const children = rstEdgesBySource.get(span.id).map((edge) => ({ edge, node: positionedNodes.get(edge.target) }));
      if (children.some((child) => !child.node)) continue;
      const level = 1 + Math.max(...children.map((child) => child.node.level));
      const nuclei = children.filter((child) => child.edge.nuclearity === "N");
      const meanNucleusY = nuclei.reduce((sum, child) => sum + child.node.y, 0) / nuclei.length;
      const satelliteDirection =
        Math.sign(children[0].node.y + children[1].node.y - 2 * meanNucleusY) * (nuclei.length === 1);
      const [x, relation] = [side * (EDU_WIDTH + COLUMN_GAP / 2 + LEVEL_WIDTH * level), children[0].edge.relation];
      positionedNodes.set(span.id, {
        ...span, relation, level, side, x, y: meanNucleusY,
        labelX: 7 * side, labelY: satelliteDirection * 2.6 * relation.length,
      });
    }
  }
  const visibleEdges = edges.filter((edge) => positionedNodes.has(edge.source) && positionedNodes.has(edge.target));
  const truncationNote =
    positionedNodes.size < nodes.length ? ` Only the first ${MAX_EDU_COUNT} units of each are drawn.` : "";
  return {
    elements: [
      ...[...positionedNodes.values()].map(({ x, y, ...data }) => ({ data, position: { x, y } })),
      ...visibleEdges.map((edge) => ({
        data: { ...edge, ...computeBendPoint(positionedNodes.get(edge.source), positionedNodes.get(edge.target)) },
      })),
    ],
    layout: { name: "preset", fit: false },
    initViewport(cy) {
      const bounds = cy.elements().boundingBox();
      const zoom = Math.max(0.6, Math.min(1, (cy.width() - 20) / bounds.w));
      cy.viewport({ zoom, pan: { x: cy.width() / 2 - (zoom * (bounds.x1 + bounds.x2)) / 2, y: 12 } });
    },
    label: "The discourse units of two reports, their RST trees, and the lexical edges between them.",
    legend: "Outside, each RST tree: a solid line leads to a nucleus, a dashed one to a satellite. " +
      `Between, lexical edges.${truncationNote}`,
    renderDetails: (node) => [
      h("p",
        node.relation && h("b", `${node.relation}: `),
        h("bdi", getTextAttributes(node.text), toCodePoints(node.text).slice(0, 300).join(""))),
      h("a.meta", { href: buildPassageHref(node.document, node) }, "Show in the report"),
    ],
    buildStyle: (getColor) => [
      {
        selector: "node",
        style: { width: 7, height: 7, "background-color": getColor("muted"), color: getColor("ink") },
      },
      {
        selector: "node[kind = 'EDU']",
        style: {
          shape: "round-rectangle", width: EDU_WIDTH, height: "data(height)",
          label: "data(label)", "font-size": 12.5, "line-height": 1.25,
          "font-family": "system-ui, sans-serif", "text-wrap": "wrap", "text-valign": "center",
          "background-color": getColor("paper"), "border-width": 1, "border-color": getColor("line"),
        },
      },
      {
        selector: "node[kind = 'SPAN']",
        style: {
          label: "data(relation)", "font-size": 10.5, "font-family": "system-ui, sans-serif",
          color: getColor("muted"), "text-valign": "center",
          "text-rotation": -Math.PI / 2, "text-margin-x": "data(labelX)", "text-margin-y": "data(labelY)",
        },
      },
      {
        selector: "edge[kind = 'RST']",
        style: {
          width: 1.4, "line-color": getColor("muted"), "curve-style": "segments", "edge-distances": "node-position",
          "segment-weights": "data(segmentWeight)", "segment-distances": "data(segmentDistance)",
        },
      },
      { selector: "edge[nuclearity = 'S']", style: { "line-style": "dashed", "line-dash-pattern": [3, 3] } },
      {
        selector: "edge[kind = 'LEXICAL']",
        style: { "curve-style": "straight", "line-color": getColor("accent"), width: 1.8, opacity: 0.8 },
      },
      ...[-1, 1].map((side) => ({
        selector: `edge[kind = 'LEXICAL'][side = ${side}]`,
        style: { "source-endpoint": `${-50 * side}% 0`, "target-endpoint": `${50 * side}% 0` },
      })),
      {
        selector: "node.lit",
        style: { "background-color": getColor("mark"), "border-width": 2, "border-color": getColor("ink") },
      },
      { selector: "edge.lit", style: { width: 3, opacity: 1 } },
    ],
  };
}

// An RST edge runs vertically, then horizontally. Cytoscape takes the bend point relative to the line from `source` to
// `target`: `segmentWeight` is the fraction along that line, and `segmentDistance` the perpendicular offset.
function computeBendPoint(source, target) {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const length = Math.hypot(dx, dy);
  return { side: source.side, segmentWeight: dy ? (dy / length) ** 2 : 0.05, segmentDistance: (dx * dy) / length };
}

// Split `text` at word boundaries into at most MAX_LINE_COUNT lines.
// Cytoscape wraps only at spaces, which Chinese and Thai do not put between words.
function wrapText(text) {
  const lines = [""];
  const measureWidth = (line) =>
    line.length + (line.match(/[\u2e80-\ud7ff\uff00-\uffef]/g)?.length ?? 0) - (line.match(/\p{Mn}/gu)?.length ?? 0);
  for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" })
    .segment(text.replace(/\s+/g, " "))) {
    if (isWordLike && lines.at(-1) && measureWidth(lines.at(-1) + segment) > MAX_LINE_WIDTH) {
      if (lines.length === MAX_LINE_COUNT) return lines.with(-1, `${lines.at(-1)}…`);
      lines.push("");
    }
    lines.push(lines.pop() + segment);
  }
  return lines;
}
