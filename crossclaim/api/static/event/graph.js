// The graph tab: the similarity graph of an event's reports, or the discourse graph of two of them.

import { ApiError, fetchAllPages, PAGE_INFO_FIELDS } from "../api.js";
import { h } from "../dom.js";
import { buildHref, navigateToRoute } from "../routes.js";
import { renderSaveButton } from "../widgets.js";
import { renderCanvas } from "./canvas.js";
import { buildDiscourseGraph } from "./discourse_graph.js";
import { fetchReports, renderReportPicker, selectReportIds } from "./lists.js";
import { buildReportGraph } from "./report_graph.js";

const buildSubgraphQuery = (selection) => `query Subgraph($id: ID!, $ids: [ID!], $first: Int, $after: String) {
  event(id: $id) {
    subgraph(documentIds: $ids, first: $first, after: $after) {
      ${selection}
    }
  }
}`;
const SUBGRAPH_QUERY = buildSubgraphQuery(`nodes { id kind document start end text }
      edges { kind source target relation nuclearity similarity }
      ${PAGE_INFO_FIELDS}`);
// An event with more reports than this opens in "reports" mode, and any other in "statements" mode.
const REPORTS_MODE_THRESHOLD = 6;

export async function renderGraphTab(view, event) {
  const mode = view.parameters.get("show") ?? (event.documentCount > REPORTS_MODE_THRESHOLD ? "reports" : "statements");
  const path = ["event", event.id, "graph"];
  const reports = await fetchReports(view, event, mode === "reports" ? "closest { document copy }" : "");
  const reportIds = mode === "reports" ? undefined : selectReportIds(view, reports, 2);
  const fetchPages = (query, pageSize) =>
    fetchAllPages(view.runQuery, query, { id: event.id, ids: reportIds, first: pageSize },
      (response) => response.event.subgraph);
  const graphSpec = reportIds
    ? buildDiscourseGraph((await fetchPages(SUBGRAPH_QUERY, 2))[0], reportIds)
    : buildReportGraph(reports);

  const fetchJson = async () => {
    const pages = await fetchPages(SUBGRAPH_QUERY, 20);
    return JSON.stringify({ nodes: pages.flatMap((page) => page.nodes), edges: pages.flatMap((page) => page.edges) });
  };
  const fetchGraphml = async () =>
    requireSinglePage(
      (await fetchPages(buildSubgraphQuery(`graphml ${PAGE_INFO_FIELDS}`), 1000)).map((page) => page.graphml));
  const renderModeLink = (linkMode, label) =>
    h("a",
      {
        id: `show-${linkMode}`,
        href: buildHref(path, { show: linkMode }),
        "aria-current": linkMode === mode && "true",
      },
      label);
  return [
    h("div.bar",
      h("div.toggle", renderModeLink("reports", "All reports"), renderModeLink("statements", "Statements of two")),
      h("div.row",
        renderSaveButton("Save as GraphML", "event.graphml", "application/xml", fetchGraphml),
        renderSaveButton("Save as JSON", "event.json", "application/json", fetchJson))),
    reportIds && h("div.pair.pickers", reportIds.map((_, index) =>
      renderReportPicker(reports, reportIds, index, (selectedIds) =>
        navigateToRoute(path, { show: mode, report: selectedIds })))),
    renderCanvas(view, graphSpec),
  ];
}

function requireSinglePage([firstPage, ...otherPages]) {
  if (!otherPages.length) return firstPage;
  throw new ApiError("BAD_INPUT", "This event has over 1,000 reports. Use “crossclaim event subgraph --graphml”.");
}
