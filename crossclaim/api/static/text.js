// Render report text with its writing direction and highlights, and format counts, dates and language names.

import { h, joinParts } from "./dom.js";
import { buildPassageHref } from "./routes.js";

export const USER_LANGUAGE = navigator.language.split("-")[0];

const RTL_PATTERN = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const LANGUAGE_NAMES = new Intl.DisplayNames(["en"], { type: "language" });
const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

// Return "rtl" if most letters of `text` are in a right-to-left script, else "ltr".
// `dir="auto"` uses only the first letter, which is wrong for Arabic text that starts with "BBC: ".
export function detectDirection(text) {
  const sample = text.slice(0, 2000);
  return 2 * (sample.match(RTL_PATTERN)?.length ?? 0) > (sample.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
}

export const getTextAttributes = (text, language) => ({ dir: detectDirection(text), lang: language });

// API offsets count code points, whereas JavaScript string indices count UTF-16 code units.
export const toCodePoints = (text) => Array.from(text);

// Return the text from `offset` to `endOffset` as an array of parts, with `renderRange(text, range)` for each range.
// A range that overlaps an earlier one is skipped.
export function wrapRanges(codePoints, ranges, renderRange, offset = 0, endOffset = codePoints.length) {
  const parts = [];
  for (const range of ranges.toSorted((left, right) => left.start - right.start)) {
    if (range.start < offset || range.end > endOffset) continue;
    parts.push(
      codePoints.slice(offset, range.start).join(""),
      renderRange(codePoints.slice(range.start, range.end).join(""), range),
    );
    offset = range.end;
  }
  return [...parts, codePoints.slice(offset, endOffset).join("")];
}

// Wrap each line break in the strings of `parts` in a `span.break`, which adds paragraph spacing.
export const renderParagraphs = (parts) =>
  parts.map((part) =>
    typeof part === "string"
      ? part.split(/(\n\s*)/).map((segment, index) => (index % 2 ? h("span.break", segment) : segment))
      : part);

export const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function formatLanguage(code) {
  try {
    return LANGUAGE_NAMES.of(code);
  } catch {
    return code;
  }
}

export const formatLanguages = (codes) =>
  codes.length > 5 ? formatCount(codes.length, "language") : codes.map(formatLanguage).join(", ");

// Format an ISO 8601 date or date-time. A time keeps its own UTC offset and is not converted to the user's time zone.
export function formatDate(isoDate) {
  const utcOffset = isoDate.slice(19).replace(/^\.\d+/, "").replace(/^(\+00:00|Z)$/, "");
  const time =
    isoDate.length > 10 && `${isoDate.slice(11, 16)}${/[Z+-]/.test(isoDate.slice(19)) ? ` UTC${utcOffset}` : ""}`;
  return joinParts([DATE_FORMAT.format(new Date(isoDate.slice(0, 10))), time], ", ").join("");
}

export const formatDateRange = ({ start, end }) =>
  start ? DATE_FORMAT.formatRange(new Date(start), new Date(end)) : "Undated";

// Strip leading and trailing whitespace and punctuation from `speaker`.
export const formatSpeaker = (speaker) => speaker?.replace(/^[\s,"”»]+|[\s,.:"“”«，。：،]+$/gu, "");

export const getReportName = (report) => report.source ?? report.id;

export const renderCitation = (report, passage = {}, speaker) =>
  h("p.meta", joinParts([
    speaker && h("span.speaker", h("span.unseen", "Attribution: "), h("bdi", formatSpeaker(speaker))),
    report && h("a", { href: buildPassageHref(report.id, passage) }, h("bdi", getReportName(report))),
    report && formatLanguage(report.language),
    report?.published && formatDate(report.published),
  ], " · "));

export const renderQuotation = (passage, speaker) =>
  h("div.quotation",
    h("blockquote", getTextAttributes(passage.text, passage.report?.language), passage.text),
    renderCitation(passage.report, passage, speaker));
