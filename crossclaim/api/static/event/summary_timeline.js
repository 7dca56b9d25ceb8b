// The summary and timeline tabs of an event.

import { PASSAGE_FIELDS } from "../api.js";
import { h } from "../dom.js";
import { formatCount, formatDate, renderQuotation, USER_LANGUAGE } from "../text.js";
import { renderEmptyState } from "../widgets.js";
import { fetchEventList } from "./lists.js";

export async function renderSummaryTab(view, event) {
  const summary = await fetchEventList(view, event, "summary",
    `sources reports passage { ${PASSAGE_FIELDS} } echoes { ${PASSAGE_FIELDS} }`, 8);
  if (!summary.nodes.length)
    return renderEmptyState("Too little text to summarise", "Open the reports themselves, under Reports.");
  const listElement = h("ol.points");
  const renderItem = ({ passage, sources: sourceCount, echoes: similarPassages }) => {
    const passages = [passage, ...similarPassages];
    const primaryPassage = passages.find((candidate) => candidate.report?.language === USER_LANGUAGE) ?? passage;
    const otherQuotations = passages
      .filter((candidate) => candidate !== primaryPassage)
      .map((otherPassage) => renderQuotation(otherPassage));
    return h("li",
      h("div.size", h("b", sourceCount), ` source${sourceCount > 1 ? "s" : ""}`),
      h("div",
        renderQuotation(primaryPassage),
        otherQuotations.length > 0 && h("details",
          h("summary",
            `How ${formatCount(otherQuotations.length, "other report")} ` +
            `put${otherQuotations.length > 1 ? "" : "s"} it`),
          otherQuotations)));
  };
  return [
    h("div.bar",
      h("p.meta", "What most sources say comes first. Every line is a quotation."),
      summary.renderCsvButton()),
    listElement,
    summary.renderItems(listElement, renderItem),
  ];
}

export async function renderTimelineTab(view, event) {
  const timeline = await fetchEventList(view, event, "timeline", `date stated passage { ${PASSAGE_FIELDS} }`, 30);
  if (!timeline.nodes.length)
    return renderEmptyState("No passage tells a time",
      "A timeline needs reports that name days, or say what came before or after.");
  const listElement = h("ol.timeline");
  let previousDayLabel;
  const renderItem = ({ date, stated: isDateExplicit, passage }) => {
    const dayLabel = date ? formatDate(date.slice(0, 10)) : "Undated";
    const isNewDay = dayLabel !== previousDayLabel;
    previousDayLabel = dayLabel;
    return h("li",
      h("div.day", isNewDay && h("h2", dayLabel)),
      h("div", renderQuotation(passage), isDateExplicit && h("span.tag", "Names this day")));
  };
  const hint = "Passages that tell a time, by the day that they name, or else by the day of their report.";
  return [
    h("div.bar", h("p.meta", hint), timeline.renderCsvButton()),
    listElement,
    timeline.renderItems(listElement, renderItem),
  ];
}
