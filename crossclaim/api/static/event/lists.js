// Shared by the event tabs: fetch an event's paginated lists, and select among its reports.

import { PAGE_INFO_FIELDS, REPORT_FIELDS } from "../api.js";
import { formatLanguage, getReportName, USER_LANGUAGE } from "../text.js";
import { paginateList, renderCsvButton, renderSelect } from "../widgets.js";

const createQueryBuilder = (field) => (selection) =>
  `query Event${field[0].toUpperCase()}${field.slice(1)}($id: ID!, $first: Int, $after: String) {
  event(id: $id) {
    pending
    ${field}(first: $first, after: $after) {
      ${selection}
    }
  }
}`;

// Fetch the first page of the event's connection `field`. Return its nodes, the number of reports that await
// comparison, and functions that render the paginated items and the CSV button.
export async function fetchEventList(view, { id }, field, selection, pageSize) {
  const fetchEvent = async (after) =>
    (await view.runQuery(
      createQueryBuilder(field)(`nodes { ${selection} }\n      ${PAGE_INFO_FIELDS}`),
      { id, first: pageSize, after },
    )).event;
  const { pending: pendingCount, [field]: firstPage } = await fetchEvent();
  return {
    pendingCount,
    nodes: firstPage.nodes,
    renderItems: (listElement, renderItem) =>
      paginateList(listElement, firstPage, async (after) => (await fetchEvent(after))[field], renderItem),
    renderCsvButton: () =>
      renderCsvButton(view, field, createQueryBuilder(field), { id }, (response) => response.event[field]),
  };
}

export const fetchReports = async (view, event, extraFields = "") =>
  (await fetchEventList(view, event, "documents", `${REPORT_FIELDS} copyOf ${extraFields}`, 1000)).nodes;

// Return up to `maxCount` report IDs: those in the route's `report` parameter, if any. Otherwise start with a report in
// USER_LANGUAGE, and then take one for each other language, preferring copies and translations of the same original.
export function selectReportIds(view, reports, maxCount) {
  const requestedIds = view.parameters.getAll("report").filter((id) => reports.some((report) => report.id === id));
  if (requestedIds.length) return requestedIds.slice(0, maxCount);
  const primaryReport = reports.find((report) => report.language === USER_LANGUAGE) ?? reports[0];
  const hasSameOriginal = (report) => (report.copyOf ?? report.id) === (primaryReport.copyOf ?? primaryReport.id);
  const rankedReports = [primaryReport, ...reports.filter(hasSameOriginal), ...reports];
  const firstReportPerLanguage = rankedReports.filter((report, index) =>
    rankedReports.findIndex((candidate) => candidate.language === report.language) === index);
  return [
    ...new Set(
      [...firstReportPerLanguage, ...reports.filter((report) => !hasSameOriginal(report)), ...rankedReports]
        .map((report) => report.id),
    ),
  ].slice(0, maxCount);
}

// Render a <select> for `selectedIds[index]`. A change calls `onChange` with an updated copy of `selectedIds`.
export const renderReportPicker = (reports, selectedIds, index, onChange) =>
  renderSelect(
    {
      id: `report-${index}`,
      "aria-label": `Report ${index + 1}`,
      onchange: (event) => onChange(selectedIds.with(index, event.target.value)),
    },
    reports.map((report) =>
      [report.id, `${formatLanguage(report.language)} · ${getReportName(report)} · ${report.headline.slice(0, 50)}`]),
    selectedIds[index],
  );
