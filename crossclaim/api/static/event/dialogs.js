// Confirmation dialogs that rename, merge or split an event, or delete reports.

import { ApiError } from "../api.js";
import { h } from "../dom.js";
import { navigateToRoute, reloadView } from "../routes.js";
import { formatCount, formatDateRange } from "../text.js";
import { openConfirmDialog, renderButton, renderField, runTask } from "../widgets.js";

const RENAME_MUTATION = "mutation Rename($id: ID!, $title: String) { renameEvent(id: $id, title: $title) { id } }";
const MERGE_MUTATION = "mutation Merge($ids: [ID!]!) { mergeEvents(ids: $ids) { id } }";
const SPLIT_MUTATION = "mutation Split($id: ID!, $ids: [ID!]!) { splitEvent(id: $id, documentIds: $ids) { id } }";
const DELETE_MUTATION = "mutation Delete($ids: [ID!]!) { deleteDocuments(ids: $ids) }";
const SEARCH_QUERY =
  "query Alike($search: String) { events(search: $search, first: 7) { nodes { id title documentCount start end } } }";

export const openRenameDialog = (view, { id, title }) =>
  openConfirmDialog({
    title: "Rename this event",
    body: [
      renderField("Title", h("input", { name: "title", value: title, dir: "auto" })),
      h("p.meta", "Left empty, it is the first report’s headline again."),
    ],
    confirmLabel: "Rename",
    onConfirm: async (values) => (await view.runQuery(RENAME_MUTATION, { id, title: values.title }), reloadView()),
  });

export function openMergeDialog(view, event) {
  const radioGroup = h("div.choices", { role: "radiogroup", "aria-label": "Event to take in" });
  const renderCandidate = (candidate) =>
    h("label.tick", h("input", { type: "radio", name: "other", value: candidate.id, required: true }),
      h("span",
        h("bdi", candidate.title),
        h("span.meta", ` ${formatCount(candidate.documentCount, "report")} · ${formatDateRange(candidate)}`)));
  const searchEvents = () =>
    runTask(radioGroup, async () => {
      const candidates = (await view.runQuery(SEARCH_QUERY, { search: searchInput.value }))
        .events.nodes.filter((candidate) => candidate.id !== event.id);
      return candidates.length
        ? candidates.map(renderCandidate)
        : h("p.meta", "No other event matches. Search with other words.");
    });
  const handleKeyDown = (keyEvent) => keyEvent.key === "Enter" && (keyEvent.preventDefault(), searchEvents());
  const searchInput = h("input",
    { type: "search", value: event.title, dir: "auto", "aria-label": "Search events", onkeydown: handleKeyDown });
  openConfirmDialog({
    title: "Merge another event into this one",
    body: [
      h("p", "Its reports move here, and links to it will lead here."),
      h("div.search", searchInput, renderButton("Search", searchEvents)),
      radioGroup,
    ],
    confirmLabel: "Merge",
    onConfirm: async ({ other: otherEventId }) => {
      if (!otherEventId) throw new ApiError("BAD_INPUT", "Choose an event first.");
      await view.runQuery(MERGE_MUTATION, { ids: [event.id, otherEventId] });
      reloadView();
    },
  });
  searchEvents();
}

export const openSplitDialog = (view, { id }, reportIds) =>
  openConfirmDialog({
    title: `Split off ${formatCount(reportIds.length, "report")}?`,
    body: h("p", "This makes a new event. You can merge the two again later."),
    confirmLabel: "Split off",
    onConfirm: async () =>
      navigateToRoute(
        ["event", (await view.runQuery(SPLIT_MUTATION, { id, ids: reportIds })).splitEvent.id, "reports"]),
  });

export const openDeleteDialog = (view, event, reportIds) =>
  openConfirmDialog({
    title: `Delete ${formatCount(reportIds.length, "report")}?`,
    body: h("p", "Earlier versions go too, and no watched feed brings a deleted report back. This cannot be undone."),
    confirmLabel: "Delete",
    isDestructive: true,
    onConfirm: async () => (
      await view.runQuery(DELETE_MUTATION, { ids: reportIds }),
      navigateToRoute(reportIds.length < event.documentCount ? ["event", event.id, "reports"] : [])
    ),
  });
