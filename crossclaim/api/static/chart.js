// Bar chart of report counts by day, month, year or decade.

import { h } from "./dom.js";
import { formatCount, formatDate } from "./text.js";

const MAX_BAR_COUNT = 72;
const MONTH_FORMAT = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });
const toIsoDate = (date) => date.toISOString().slice(0, 10);
const createYearUnit = (yearCount) => ({
  floorDate: (isoDate) => `${String(isoDate.slice(0, 4) - (isoDate.slice(0, 4) % yearCount)).padStart(4, "0")}-01-01`,
  advanceDate: (date) => date.setUTCFullYear(date.getUTCFullYear() + yearCount),
  formatLabel: (isoDate) => `${isoDate.slice(0, 4)}${yearCount > 1 ? "s" : ""}`,
});
// `floorDate` returns the first day of a date's bucket. `advanceDate` mutates a Date and returns its new timestamp.
const TIME_UNITS = [
  {
    name: "day",
    dayCount: 1,
    floorDate: (isoDate) => isoDate,
    advanceDate: (date) => date.setUTCDate(date.getUTCDate() + 1),
    formatLabel: formatDate,
  },
  {
    name: "month",
    dayCount: 30,
    floorDate: (isoDate) => `${isoDate.slice(0, 7)}-01`,
    advanceDate: (date) => date.setUTCMonth(date.getUTCMonth() + 1),
    formatLabel: (isoDate) => MONTH_FORMAT.format(new Date(isoDate)),
  },
  { name: "year", dayCount: 365, ...createYearUnit(1) },
  { name: "decade", dayCount: Infinity, ...createYearUnit(10) },
];

// A click on a bar calls `onSelect(since, until)` with the bar's first and last date.
export function renderChart(days, undatedCount, onSelect) {
  if (!days.length) return null;
  const [firstDate, lastDate] = [days[0].name, days.at(-1).name];
  const unit = TIME_UNITS.find((candidate) =>
    (new Date(lastDate) - new Date(firstDate)) / 864e5 <= MAX_BAR_COUNT * candidate.dayCount);
  const barsByDate = new Map();
  for (const date = new Date(unit.floorDate(firstDate)); date <= new Date(lastDate); ) {
    const since = toIsoDate(date);
    barsByDate.set(since, { since, until: toIsoDate(new Date(unit.advanceDate(date) - 1)), reportCount: 0 });
  }
  for (const day of days) barsByDate.get(unit.floorDate(day.name)).reportCount += day.reports;
  const bars = [...barsByDate.values()];
  const peakBar = bars.reduce((maxBar, bar) => (bar.reportCount > maxBar.reportCount ? bar : maxBar));
  const peakLabel = `Most: ${formatCount(peakBar.reportCount, "report")}, ${unit.formatLabel(peakBar.since)}`;
  const renderBar = ({ since, until, reportCount }) =>
    h("span",
      {
        title: `${unit.formatLabel(since)}: ${formatCount(reportCount, "report")}`,
        onclick: () => onSelect(since, until),
      },
      reportCount > 0 && h("i", { style: `height: ${(100 * reportCount) / peakBar.reportCount}%` }));
  return h("figure.chart",
    h("figcaption",
      h("b", `Reports by ${unit.name}`),
      h("span.meta", peakLabel, undatedCount > 0 && ` · ${undatedCount.toLocaleString("en")} undated`)),
    h("div.bars",
      { role: "img", "aria-label": `From ${formatDate(firstDate)} to ${formatDate(lastDate)}. ${peakLabel}.` },
      bars.map(renderBar)),
    h("div.axis.meta",
      h("span", unit.formatLabel(bars[0].since)),
      bars.length > 1 && h("span", unit.formatLabel(bars.at(-1).since))));
}
