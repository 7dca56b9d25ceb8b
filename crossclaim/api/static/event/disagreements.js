// The disagreements tab: numeric values that change between an event's reports, and conflicting statements.

import { PASSAGE_FIELDS } from "../api.js";
import { h, setChildren } from "../dom.js";
import { buildPassageHref } from "../routes.js";
import { formatCount, formatDate, formatSpeaker, getReportName, getTextAttributes, renderQuotation } from "../text.js";
import { renderEmptyState, renderError, renderLoading } from "../widgets.js";
import { fetchEventList } from "./lists.js";

const STATEMENT_SELECTION = `{ speaker published passage { ${PASSAGE_FIELDS} } }`;
const POLL_INTERVAL_MILLISECONDS = 2500;

export async function renderDisagreementsTab(view, event) {
  const [statusContainer, resultsContainer] = [h("div"), h("div")];
  let renderedState;
  const refreshResults = async () => {
    const [figures, disagreements] = await Promise.all([
      fetchEventList(view, event, "figures", `name counts { value bound statement ${STATEMENT_SELECTION} }`, 5),
      fetchEventList(view, event, "disagreements",
        `kind about pairs one ${STATEMENT_SELECTION} other ${STATEMENT_SELECTION}`, 15),
    ]);
    const { pendingCount } = disagreements;
    setChildren(statusContainer, pendingCount > 0 &&
      renderLoading(`Still comparing ${formatCount(pendingCount, "report")}. What is found appears here.`));
    const state = JSON.stringify([figures.nodes, disagreements.nodes, !pendingCount]);
    if (state !== renderedState) setChildren(resultsContainer, renderSections(figures, disagreements));
    renderedState = state;
    if (pendingCount)
      setTimeout(
        () => view.isActive && refreshResults().catch((error) => setChildren(statusContainer, renderError(error))),
        POLL_INTERVAL_MILLISECONDS,
      );
  };
  await refreshResults();
  return [statusContainer, resultsContainer];
}

function renderSections(figures, disagreements) {
  if (!figures.nodes.length && !disagreements.nodes.length) {
    return !disagreements.pendingCount && renderEmptyState("No disagreement was found",
      "The comparison misses many, so read the reports side by side where it matters.");
  }
  const renderSection = (title, eventList, container, renderItem) =>
    eventList.nodes.length > 0 && [
      h("div.bar", h("h2", title), eventList.renderCsvButton()),
      container,
      eventList.renderItems(container, renderItem),
    ];
  return [
    renderSection("Figures that change", figures, h("div"), renderFigureTable),
    renderSection("Statements that conflict", disagreements, h("ol.conflicts"), renderDisagreement),
  ];
}

const capitalizeText = (text) => text[0].toUpperCase() + text.slice(1);

function renderFigureTable({ name, counts }) {
  const renderRow = ({ value, bound, statement: { speaker, published, passage } }) =>
    h("tr",
      h("td.value", bound && h("small", `${bound} `), value.toLocaleString("en", { maximumFractionDigits: 6 })),
      h("td", speaker ? h("bdi", formatSpeaker(speaker)) : h("span.meta", "The report itself")),
      h("td.nowrap", published ? formatDate(published) : h("span.meta", "Undated")),
      h("td.passage", h("div", getTextAttributes(passage.text, passage.report?.language), passage.text),
        passage.report && h("a.meta", { href: buildPassageHref(passage.report.id, passage) },
          h("bdi", getReportName(passage.report)))));
  return h("div.card.table", { tabindex: 0, role: "group", "aria-label": name },
    h("table",
      h("caption", h("bdi", capitalizeText(name))),
      h("thead", h("tr", ["Value", "Speaker", "Time", "Passage"].map((title) => h("th", { scope: "col" }, title)))),
      h("tbody", counts.map(renderRow))));
}

const renderDisagreement = ({ kind, about: topic, pairs: pairCount, one: leftStatement, other: rightStatement }) =>
  h("li.card",
    h("p", kind === "updates" ? h("b.badge.updated", "→ Updated") : h("b.badge.disputed", "⇄ Disputed"), " ",
      h("b", capitalizeText(topic)),
      pairCount > 1 && h("span.meta", ` · ${pairCount} pairs of passages differ in this way`)),
    h("div.pair", [leftStatement, rightStatement].map(({ passage, speaker }, index) =>
      h("div", kind === "updates" && h("span.tag", index ? "Later" : "Earlier"), renderQuotation(passage, speaker)))));
