// The event list view, with search, filters and a chart of report counts.

import { PAGE_INFO_FIELDS } from "../api.js";
import { renderChart } from "../chart.js";
import { h, joinParts } from "../dom.js";
import { buildHref, navigateToRoute } from "../routes.js";
import { formatCount, formatDateRange, formatLanguage, formatLanguages, getTextAttributes } from "../text.js";
import { paginateList, renderCsvButton, renderEmptyState, renderField, renderForm, renderSelect } from "../widgets.js";

const buildEventsQuery = (selection) =>
  `query Events($search: String, $order: EventOrder!, $filter: Filter, $first: Int, $after: String) {
  events(search: $search, order: $order, filter: $filter, first: $first, after: $after) {
    ${selection}
  }
}`;
const EVENTS_QUERY =
  buildEventsQuery(`nodes { id title documentCount languages sources start end } undated ${PAGE_INFO_FIELDS}`);
const OVERVIEW_QUERY = `query Overview($eventIds: [ID!], $filter: Filter) {
  overview(eventIds: $eventIds, filter: $filter) {
    reports events undated days { name reports } languages { name } sources { name }
  }
}`;

export async function renderEventsView(view) {
  const parameters = Object.fromEntries(view.parameters);
  const filter = {
    since: parameters.since,
    until: parameters.until,
    languages: parameters.language && [parameters.language],
    sources: parameters.source && [parameters.source],
    copies: !parameters.originals,
  };
  const variables = { search: parameters.search, order: parameters.order ?? "LATEST", filter, first: 30 };
  const fetchEvents = async (after) => (await view.runQuery(EVENTS_QUERY, { ...variables, after })).events;
  const firstPagePromise = fetchEvents();
  const eventIds = parameters.search && (await firstPagePromise).nodes.map((event) => event.id);
  const [firstPage, { overview }] =
    await Promise.all([firstPagePromise, view.runQuery(OVERVIEW_QUERY, { eventIds, filter })]);
  if (!overview.reports && !view.parameters.size) {
    return renderEmptyState("No reports yet",
      h("a", { href: "#/add" }, "Add some reports"), ", or ",
      h("a", { href: "#/check?against=text" }, "check a claim against a text"), " that you paste.");
  }
  const listElement = h("ol.events");
  const countLabel = `${formatCount(overview.events, "event")} with ${formatCount(overview.reports, "report")}`;
  return [
    h("h1", "Events"),
    renderFilters(parameters, overview),
    renderChart(overview.days, overview.undated,
      (since, until) => navigateToRoute([], { ...parameters, since, until })),
    firstPage.nodes.length
      ? [
          h("div.bar",
            h("p.meta", { role: "status" }, parameters.search ? `Best matches: ${countLabel}` : countLabel,
              firstPage.undated > 0 && `. The dates leave out ${formatCount(firstPage.undated, "undated report")}.`),
            renderCsvButton(view, "events", buildEventsQuery, variables, (response) => response.events)),
          listElement,
          paginateList(listElement, firstPage, fetchEvents, renderEventItem),
        ]
      : renderEmptyState("Nothing matches",
          "Try other words, in any language, or ", h("a", { href: "#/" }, "clear the filters"), "."),
  ];
}

function renderFilters(parameters, overview) {
  const submitForm = (event) => event.target.form.requestSubmit();
  const renderFacetSelect = (name, buckets, formatLabel) => {
    const values = new Set([...buckets.map((bucket) => bucket.name), parameters[name]].filter(Boolean));
    const options = [...values]
      .map((value) => [value, formatLabel(value)])
      .sort((left, right) => left[1].localeCompare(right[1]));
    return renderSelect({ id: name, name, onchange: submitForm }, [["", "Any"], ...options], parameters[name]);
  };
  const orderOptions = [["LATEST", "Latest first"], ["LARGEST", "Most reports"]];
  return renderForm(".filters", (values) => navigateToRoute([], values),
    h("div.search",
      h("input", {
        id: "search", name: "search", type: "search", dir: "auto", value: parameters.search,
        "aria-label": "Search events", placeholder: "Search in any language",
      }),
      h("button.primary", "Search")),
    h("div.row",
      renderField("Language", renderFacetSelect("language", overview.languages, formatLanguage)),
      renderField("Source", renderFacetSelect("source", overview.sources, String)),
      renderField("From", h("input", { id: "since", name: "since", type: "date", value: parameters.since })),
      renderField("To", h("input", { id: "until", name: "until", type: "date", value: parameters.until })),
      !parameters.search && renderField("Order",
        renderSelect({ id: "order", name: "order", onchange: submitForm }, orderOptions, parameters.order)),
      h("label.tick",
        h("input", {
          id: "originals", name: "originals", type: "checkbox",
          checked: "originals" in parameters, onchange: submitForm,
        }),
        "No copies"),
      Object.keys(parameters).length > 0 && h("a.tick", { href: "#/" }, "Clear")));
}

const renderEventItem = (event) =>
  h("li",
    h("div.size", h("b", event.documentCount), ` report${event.documentCount > 1 ? "s" : ""}`),
    h("div",
      h("h2", h("a", { href: buildHref(["event", event.id]) }, h("bdi", getTextAttributes(event.title), event.title))),
      h("p.meta", joinParts([
        formatDateRange(event),
        formatLanguages(event.languages),
        event.sources.length > 0 && formatCount(event.sources.length, "source"),
      ], " · "))));
