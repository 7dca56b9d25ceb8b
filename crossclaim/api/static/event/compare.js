// The side-by-side tab. Hovering over or focusing a passage highlights its counterparts in the other reports.

import { h } from "../dom.js";
import { navigateToRoute } from "../routes.js";
import { getTextAttributes, renderCitation, renderParagraphs, toCodePoints, wrapRanges } from "../text.js";
import { renderEmptyState } from "../widgets.js";
import { fetchReports, renderReportPicker, selectReportIds } from "./lists.js";

const COUNTERPARTS_QUERY = `query Counterparts($ids: [ID!]!) {
  counterparts(documentIds: $ids) { source { document start end } target { document start end } }
}`;
const TEXT_QUERY = "query Text($id: ID!) { document(id: $id) { text } }";
const getPassageKey = ({ document: reportId, start }) => `${start} ${reportId}`;

export async function renderCompareTab(view, event) {
  if (event.documentCount < 2)
    return renderEmptyState("There is only one report",
      h("a", { href: "#/add" }, "Add another"), " to compare it with.");
  const reports = await fetchReports(view, event);
  const reportIds = selectReportIds(view, reports, 3);
  const [{ counterparts }, ...textResponses] = await Promise.all([
    view.runQuery(COUNTERPARTS_QUERY, { ids: reportIds }),
    ...reportIds.map((id) => view.runQuery(TEXT_QUERY, { id })),
  ]);

  const passagesByKey = new Map();
  for (const { source, target } of counterparts) {
    for (const [passage, counterpart] of [[source, target], [target, source]]) {
      if (!passagesByKey.has(getPassageKey(passage)))
        passagesByKey.set(getPassageKey(passage), { ...passage, counterpartKeys: [] });
      passagesByKey.get(getPassageKey(passage)).counterpartKeys.push(getPassageKey(counterpart));
    }
  }
  const highlightPassage = (passage) => {
    for (const element of columns.querySelectorAll(".lit")) element.classList.remove("lit");
    const counterpartElements = passage.counterpartKeys.map((key) => passagesByKey.get(key).element).filter(Boolean);
    for (const element of [passage.element, ...counterpartElements]) element.classList.add("lit");
    for (const element of counterpartElements.toReversed()) alignPassage(element, passage.element);
  };
  const renderPassage = (text, passage) =>
    (passage.element = h("span.matched",
      { tabindex: 0, onpointerenter: () => highlightPassage(passage), onfocus: () => highlightPassage(passage) },
      text));

  const renderColumn = (reportId, index) => {
    const [report, { text }] = [reports.find((candidate) => candidate.id === reportId), textResponses[index].document];
    const passages = [...passagesByKey.values()].filter((passage) => passage.document === reportId);
    return h("section.card",
      renderReportPicker(reports, reportIds, index, (selectedIds) =>
        navigateToRoute(["event", event.id, "compare"], { report: selectedIds })),
      renderCitation(report),
      h("div.prose",
        {
          ...getTextAttributes(text, report.language),
          tabindex: 0, role: "group", "aria-label": `Text of report ${index + 1}`,
        },
        renderParagraphs(wrapRanges(toCodePoints(text), passages, renderPassage))));
  };
  const columns = h("div.columns", reportIds.map(renderColumn));
  const hint = counterparts.length
    ? "Point at an underlined passage, or tab to it, to see where the others speak of the same thing."
    : "No passage of these reports matches another. Choose other reports above each text.";
  return [h("div.bar", h("p.meta", hint)), columns];
}

// If `element` is not fully visible in its column, scroll the column to align it vertically with `referenceElement`.
function alignPassage(element, referenceElement) {
  const getVisibleTop = (child) => child.offsetTop - child.parentElement.scrollTop;
  const column = element.parentElement;
  if (getVisibleTop(element) < 0 || getVisibleTop(element) + element.offsetHeight > column.clientHeight) {
    column.scrollTop = element.offsetTop -
      Math.max(0, Math.min(getVisibleTop(referenceElement), column.clientHeight - element.offsetHeight));
  }
}
