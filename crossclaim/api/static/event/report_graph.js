// Graph of an event's reports, with an edge from each report to the most similar earlier one.

import { h } from "../dom.js";
import { formatCount, getReportName, getTextAttributes, renderCitation } from "../text.js";

// In a graph with more nodes than this, a label shows only the language code.
const MAX_NAMED_NODE_COUNT = 24;

// Return the `graphSpec` for `renderCanvas`.
export function buildReportGraph(reports) {
  const nodeIds = new Map(reports.map((report, index) => [report.id, `r${index}`]));
  const linkedReports = reports.filter((report) => nodeIds.has(report.closest?.document));
  const hasNameLabels = reports.length <= MAX_NAMED_NODE_COUNT;
  const buildNode = (report, index) => ({
    data: {
      id: nodeIds.get(report.id),
      report,
      copy: Boolean(report.copyOf),
      label: hasNameLabels ? `${getReportName(report).slice(0, 24)} (${report.language})` : report.language,
    },
    position: { x: 40 * Math.sqrt(index) * Math.cos(2.4 * index), y: 40 * Math.sqrt(index) * Math.sin(2.4 * index) },
  });
  return {
    elements: [
      ...reports.map(buildNode),
      ...linkedReports.map(({ id, closest }) => ({
        data: { source: nodeIds.get(id), target: nodeIds.get(closest.document), copy: closest.copy },
      })),
    ],
    layout: {
      name: "cose", animate: false, numIter: reports.length > 400 ? 60 : 300, coolingFactor: 0.985,
      nodeDimensionsIncludeLabels: hasNameLabels, nodeRepulsion: () => 9000,
      idealEdgeLength: (edge) => (edge.data("copy") ? 16 : 40), componentSpacing: 30, gravity: 2,
    },
    initViewport: (cy) => (cy.fit(20), cy.zoom(Math.min(cy.zoom(), 1.2)), cy.center()),
    label: `A map of ${formatCount(reports.length, "report")}. The Reports tab lists them.`,
    legend: "Each report is joined to the closest earlier one. " +
      "A square is an original, and a circle on a dashed line a copy or translation.",
    renderDetails: ({ report }) => [
      h("p", h("bdi", getTextAttributes(report.headline, report.language), report.headline)),
      renderCitation(report),
    ],
    buildStyle: (getColor) => [
      {
        selector: "node",
        style: {
          shape: "round-rectangle", width: 26, height: 26,
          label: "data(label)", "font-size": 13, "font-family": "system-ui, sans-serif",
          "background-color": getColor("accent"), color: getColor(hasNameLabels ? "ink" : "on-accent"),
          "text-valign": hasNameLabels ? "bottom" : "center", "text-margin-y": hasNameLabels ? 4 : 0,
        },
      },
      {
        selector: "node[?copy]",
        style: {
          shape: "ellipse", "background-color": getColor("paper"), color: getColor("ink"),
          "border-width": 1, "border-color": getColor("muted"),
        },
      },
      { selector: "edge", style: { width: 1.6, "line-color": getColor("accent") } },
      { selector: "edge[?copy]", style: { width: 1, "line-style": "dashed", "line-color": getColor("muted") } },
      {
        selector: "node.lit",
        style: {
          "background-color": getColor("mark"), color: getColor("ink"),
          "border-width": 2, "border-color": getColor("ink"),
        },
      },
      { selector: "edge.lit", style: { width: 3 } },
    ],
  };
}
