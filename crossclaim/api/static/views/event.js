// The event view: a header, tab navigation and the active tab.

import { ApiError } from "../api.js";
import { h, joinParts } from "../dom.js";
import { renderCompareTab } from "../event/compare.js";
import { openMergeDialog, openRenameDialog } from "../event/dialogs.js";
import { renderDisagreementsTab } from "../event/disagreements.js";
import { renderGraphTab } from "../event/graph.js";
import { renderReportsTab } from "../event/reports.js";
import { renderSummaryTab, renderTimelineTab } from "../event/summary_timeline.js";
import { buildHref } from "../routes.js";
import { formatCount, formatDateRange, formatLanguages, getTextAttributes } from "../text.js";
import { renderButton, renderError } from "../widgets.js";

const TABS = new Map([
  ["summary", ["Summary", renderSummaryTab]],
  ["compare", ["Side by side", renderCompareTab]],
  ["disagreements", ["Disagreements", renderDisagreementsTab]],
  ["timeline", ["Timeline", renderTimelineTab]],
  ["graph", ["Graph", renderGraphTab]],
  ["reports", ["Reports", renderReportsTab]],
]);
const EVENT_QUERY = `query Event($id: ID!) {
  event(id: $id) { id title documentCount languages sources start end followUps(first: 5) { nodes { id title } } }
}`;

export async function renderEventView(view) {
  const [, id = "", requestedTab] = view.path;
  const activeTab = TABS.has(requestedTab) ? requestedTab : "summary";
  const { event } = await view.runQuery(EVENT_QUERY, { id });
  if (!event) throw new ApiError("NOT_FOUND", "There is no such event. Its reports may have been deleted.");
  const sourceCountLabel = event.sources.length > 0 && formatCount(event.sources.length, "source");
  const followUpLinks = event.followUps.nodes.map((followUp) =>
    h("a", { href: buildHref(["event", followUp.id]) }, h("bdi", followUp.title)));
  return [
    h("header.heading",
      h("div",
        h("h1", h("bdi", getTextAttributes(event.title), event.title)),
        h("p.meta", joinParts([
          formatDateRange(event),
          formatCount(event.documentCount, "report"),
          sourceCountLabel,
          formatLanguages(event.languages),
        ], " · ")),
        followUpLinks.length > 0 && h("p.meta", "Followed by ", joinParts(followUpLinks, "; "))),
      h("div.row",
        h("a.button.primary", { href: buildHref(["check"], { event: event.id }) }, "Check a claim"),
        renderButton("Rename", () => openRenameDialog(view, event)),
        renderButton("Merge", () => openMergeDialog(view, event)))),
    h("nav.tabs", { "aria-label": "Event" },
      [...TABS].map(([tab, [label]]) =>
        h("a",
          { id: `tab-${tab}`, href: buildHref(["event", event.id, tab]), "aria-current": tab === activeTab && "page" },
          label))),
    await TABS.get(activeTab)[1](view, event).catch(renderError),
  ];
}
