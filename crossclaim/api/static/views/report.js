// The report view: a report's RST diagram, text and earlier versions.

import { ApiError } from "../api.js";
import { h, joinParts, setChildren } from "../dom.js";
import { openDeleteDialog } from "../event/dialogs.js";
import { buildHref } from "../routes.js";
import { renderRstDiagram } from "../rst.js";
import { formatDate, formatLanguage, getTextAttributes, renderParagraphs, toCodePoints, wrapRanges } from "../text.js";
import { renderButton, renderSaveButton } from "../widgets.js";
import { openEditDialog } from "./edit.js";

const REPORT_QUERY = `query Report($id: ID!) {
  document(id: $id) {
    id headline title text language source url published publishedInferred copyOf
    event { id title documentCount }
    edus { start end text }
    tree { first split stop nuclearity relation }
    versions { text fetched }
  }
}`;
const RS3_QUERY = "query Rs3($id: ID!) { document(id: $id) { rs3 } }";
// The maximum number of EDUs in the diagram in "One part" mode.
const MAX_SUBTREE_SIZE = 12;
// The maximum number of EDUs in the diagram in "Whole tree" mode.
const MAX_TREE_SIZE = 300;

export async function renderReportView(view) {
  const { document: report } = await view.runQuery(REPORT_QUERY, { id: view.path[1] ?? "" });
  if (!report) throw new ApiError("NOT_FOUND", "There is no such report. It may have been deleted.");
  const [start, end] = ["start", "end"].map((name) => Number(view.parameters.get(name)));
  const isHighlighted = (edu) => edu.start < end && start < edu.end;
  const edus = report.edus.map((edu, index) => ({ ...edu, index }));
  const [diagramContainer, toolbar] = [h("div"), h("div.row")];
  const eduElements = [];

  // Draw the largest span that contains `edus[eduIndex]` and has at most `maxSize` EDUs.
  const drawSubtree = (eduIndex, maxSize) => {
    const span =
      report.tree.find(({ first, stop }) => first <= eduIndex && eduIndex < stop && stop - first <= maxSize) ??
      { first: eduIndex, stop: eduIndex + 1 };
    const diagram = setChildren(diagramContainer,
      renderRstDiagram(edus, report.tree, span, { language: report.language, isHighlighted })).firstChild;
    const eduRect = diagram.querySelector(`[data-unit="${eduIndex}"]`).getBoundingClientRect();
    diagram.scrollBy(
      eduRect.left - diagram.getBoundingClientRect().left - (diagram.clientWidth - eduRect.width) / 2,
      diagram.scrollHeight,
    );
    for (const [index, element] of eduElements.entries())
      element.classList.toggle("drawn", edus.length > MAX_SUBTREE_SIZE && span.first <= index && index < span.stop);
    const renderToolbarButton = (id, label, targetIndex, targetMaxSize, isDisabled) =>
      h("button.small",
        {
          id, type: "button", disabled: isDisabled,
          onclick: () => (drawSubtree(targetIndex, targetMaxSize), document.getElementById(id).focus()),
        },
        label);
    setChildren(toolbar, edus.length > MAX_SUBTREE_SIZE && [
      h("span.meta", { role: "status" }, `Units ${span.first + 1}–${span.stop} of ${edus.length}`),
      renderToolbarButton("earlier", "Earlier", span.first - 1, maxSize, !span.first),
      renderToolbarButton("later", "Later", span.stop, maxSize, span.stop === edus.length),
      maxSize === MAX_SUBTREE_SIZE
        ? renderToolbarButton("extent", "Whole tree", eduIndex, MAX_TREE_SIZE)
        : renderToolbarButton("extent", "One part", eduIndex, MAX_SUBTREE_SIZE),
    ]);
  };
  const renderEdu = (text, edu) => {
    const handleClick = () =>
      getSelection().isCollapsed &&
      (drawSubtree(edu.index, MAX_SUBTREE_SIZE), diagramContainer.scrollIntoView({ block: "nearest" }));
    return (eduElements[edu.index] = h(isHighlighted(edu) ? "mark.unit" : "span.unit", { onclick: handleClick }, text));
  };
  // A headline is often a direct child of the root, so its subtree has no relation to draw. Prefer spans of 3+ EDUs.
  const candidateSpans = report.tree.filter(({ first, stop }) => 2 < stop - first && stop - first <= MAX_SUBTREE_SIZE);
  const initialIndex = edus.find(isHighlighted)?.index ?? candidateSpans[0]?.first ?? 0;
  view.addMountCallback(() =>
    drawSubtree(initialIndex,
      candidateSpans.some(({ first, stop }) => first <= initialIndex && initialIndex < stop)
        ? MAX_SUBTREE_SIZE
        : MAX_TREE_SIZE));

  return [
    renderHeader(view, report),
    h("section.card", h("div.bar", h("h2", "Discourse structure"), toolbar), diagramContainer),
    h("section.card",
      h("div.bar", h("h2", "Text"), h("p.meta", "Click a passage to see its part of the tree.")),
      h("div.prose.whole", getTextAttributes(report.text, report.language),
        renderParagraphs(wrapRanges(toCodePoints(report.text), edus, renderEdu)))),
    report.versions.map(({ text, fetched: fetchedAt }) =>
      h("details.card",
        h("summary", `Earlier text, fetched ${formatDate(fetchedAt)}`),
        h("div.prose.whole", getTextAttributes(text, report.language), renderParagraphs([text])))),
  ];
}

function renderHeader(view, report) {
  const { id, event, url, published } = report;
  return h("header.heading",
    h("div",
      h("p.meta", "A report of ", h("a", { href: buildHref(["event", event.id]) }, h("bdi", event.title))),
      h("h1", h("bdi", getTextAttributes(report.headline, report.language), report.headline)),
      h("p.meta", joinParts([
        report.source && h("bdi", report.source),
        formatLanguage(report.language),
        published ? `${formatDate(published)}${report.publishedInferred ? ", by its dateline" : ""}` : "Undated",
        /^https?:\/\//i.test(url) && h("a", { href: url, rel: "noreferrer" }, "Original page"),
        report.copyOf && h("a", { href: buildHref(["report", report.copyOf]) }, "A copy of another report"),
      ], " · "))),
    h("div.row",
      renderSaveButton("Save as .rs3", "report.rs3", "application/xml",
        async () => (await view.runQuery(RS3_QUERY, { id })).document.rs3),
      renderButton("Edit", () => openEditDialog(view, report), ".small"),
      renderButton("Delete", () => openDeleteDialog(view, event, [id]), ".small")));
}
