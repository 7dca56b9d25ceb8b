// The reports tab: a table of an event's reports, with checkboxes that select reports to split off or delete.

import { REPORT_FIELDS } from "../api.js";
import { h } from "../dom.js";
import { buildHref } from "../routes.js";
import { formatDate, formatLanguage, getTextAttributes } from "../text.js";
import { renderButton } from "../widgets.js";
import { openDeleteDialog, openSplitDialog } from "./dialogs.js";
import { fetchEventList } from "./lists.js";

export async function renderReportsTab(view, event) {
  const reportList = await fetchEventList(view, event, "documents", `${REPORT_FIELDS} copyOf`, 50);
  const tableBody = h("tbody");
  const getSelectedIds = () => [...tableBody.querySelectorAll(":checked")].map((checkbox) => checkbox.value);
  const splitButton = renderButton("Split off", () => openSplitDialog(view, event, getSelectedIds()), ".small");
  const deleteButton = renderButton("Delete", () => openDeleteDialog(view, event, getSelectedIds()), ".small");
  const updateButtons = () => {
    deleteButton.disabled = !getSelectedIds().length;
    splitButton.disabled = deleteButton.disabled || getSelectedIds().length === event.documentCount;
  };
  updateButtons();
  const renderRow = (report) =>
    h("tr",
      h("td", h("input",
        { type: "checkbox", value: report.id, "aria-label": `Choose ${report.headline}`, onchange: updateButtons })),
      h("td.passage",
        h("a", { href: buildHref(["report", report.id]) },
          h("bdi", getTextAttributes(report.headline, report.language), report.headline)),
        report.copyOf && [" ", h("span.tag", "Copy")]),
      h("td", h("bdi", report.source ?? "")),
      h("td", formatLanguage(report.language)),
      h("td.nowrap", report.published ? formatDate(report.published) : h("span.meta", "Undated")));
  const columnTitles = [h("span.unseen", "Chosen"), "Report", "Source", "Language", "Published"];
  return [
    h("div.bar",
      h("p.meta", "Tick reports to split them off into an event of their own, or to delete them."),
      h("div.row", splitButton, deleteButton, reportList.renderCsvButton())),
    h("div.card.table",
      h("table", h("thead", h("tr", columnTitles.map((title) => h("th", { scope: "col" }, title)))), tableBody)),
    reportList.renderItems(tableBody, renderRow),
  ];
}
