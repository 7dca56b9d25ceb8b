// Render a verdict: its clauses, its evidence in context, the stances of the sources, and the justification paths.

import { h, joinParts } from "./dom.js";
import { buildHref } from "./routes.js";
import {
  formatCount, formatSpeaker, getTextAttributes, renderCitation, renderQuotation, toCodePoints, wrapRanges,
} from "./text.js";

// Each value is [CSS class, icon, title, description].
const LABEL_STYLES = {
  ENTAILMENT: ["supported", "✓", "Supported", "The reports support it."],
  CONTRADICTION: ["contradicted", "✕", "Contradicted", "The reports contradict it."],
  NEUTRAL: ["open", "?", "Left open", "The reports do not settle it."],
  DISPUTED: ["disputed", "⇄", "Disputed", "One source supports it, and another contradicts it."],
};
// The number of code points shown on each side of an evidence passage.
const CONTEXT_LENGTH = 130;
const MAX_VISIBLE_STANCE_COUNT = 3;
const getLabelStyle = (result) => LABEL_STYLES[result.disputed ? "DISPUTED" : result.label];

function renderBadge(result) {
  const [className, icon, title] = getLabelStyle(result);
  return h(`b.badge.${className}`, h("span", { "aria-hidden": "true" }, `${icon} `), title);
}

// `pastedText` is the text that the claim was checked against, if any. `renderActions(container)` adds the buttons.
export function renderVerdict(verdict, pastedText, renderActions) {
  const [className, icon, title, description] = getLabelStyle(verdict);
  const { sentences, evidence, probabilities } = verdict;
  const isMultiSentence = sentences.length > 1;
  const labelCounts = [...Map.groupBy(sentences, (sentence) => getLabelStyle(sentence)[2].toLowerCase())]
    .map(([labelTitle, group]) => `${group.length} ${labelTitle}`);
  const percentages = Object.entries(probabilities)
    .map(([label, probability]) => [LABEL_STYLES[label.toUpperCase()], Math.round(100 * probability)]);
  return [
    h(`section.card.verdict.${className}`,
      h("div.outcome",
        h("span.sign", { "aria-hidden": "true" }, icon),
        h("div",
          h("h2", title),
          h("p.meta", isMultiSentence
            ? `${formatCount(sentences.length, "sentence")}: ${labelCounts.join(", ")}. The worst decides.`
            : joinParts([description, formatOrigins(sentences[0].origins)], " ")))),
      h("dl.odds", percentages.map(([[labelClass, , labelTitle], percent]) =>
        h(`div.${labelClass}`,
          h("dt", labelTitle),
          h("dd", h("i", { style: `--share: ${percent}%` }), `${percent}%`))))),
    h("div.explanation",
      h("div",
        h("section.card",
          h("h2", isMultiSentence ? "Sentence by sentence" : "Clause by clause"),
          h("ol.clauses", (isMultiSentence ? sentences : verdict.clauses)
            .map((segment) => renderSegment(verdict, segment, isMultiSentence)))),
        renderPaths(verdict.justification.paths),
        sentences.map((sentence) => renderEventVerdicts(sentence, isMultiSentence))),
      h("div",
        h("section.card",
          h("h2", className === "open" && evidence.length ? "Passages that bear on it" : "Evidence"),
          evidence.length
            ? h("ol.evidence", evidence.map((passage, index) => renderEvidence(passage, index, pastedText)))
            : h("p", "No passage supports or contradicts it. ", h("a", { href: "#/add" }, "Add reports"),
                " on the subject, or name the people and places in the claim."),
          verdict.undated > 0 && h("p.meta", `The date leaves out ${formatCount(verdict.undated, "undated report")}.`)),
        sentences.map((sentence) => renderStances(sentence, isMultiSentence)))),
    h("div.bar",
      h("p.meta", `A verdict says what the reports say, and can be wrong. Read the evidence. ${verdict.model}.`),
      renderActions(h("div.row"))),
  ];
}

const formatOrigins = ({ reports: reportCount, origins: originCount, unknown: unknownCount }) =>
  reportCount > 0 && `${joinParts([
    formatCount(reportCount, "report"),
    originCount && formatCount(originCount, "origin"),
    unknownCount && `${unknownCount} of unknown origin`,
  ], ", ").join("")}.`;

// Render `segment`, a sentence or clause of the claim, with its label and links to its evidence.
function renderSegment(verdict, segment, isSentence) {
  const text = toCodePoints(verdict.claim).slice(segment.start, segment.end).join("");
  const clauses = isSentence
    ? verdict.clauses.filter((clause) => segment.start <= clause.start && clause.end <= segment.end)
    : [];
  const isDisputed = segment.label === "NEUTRAL" && verdict.sentences.some((sentence) =>
    sentence.disputed && sentence.start <= segment.start && segment.end <= sentence.end);
  const renderEvidenceButton = (index) =>
    h("button.number",
      {
        type: "button",
        "aria-label": `Evidence ${index + 1}`,
        onclick: () => document.getElementById(`evidence-${index}`).focus(),
      },
      index + 1);
  return h("li",
    h("div", renderBadge({ ...segment, disputed: isDisputed })),
    h("div",
      h("p", getTextAttributes(text), text, segment.evidence.map(renderEvidenceButton)),
      clauses.length > 1 && h("details",
        h("summary", "Its clauses"),
        h("ol.clauses", clauses.map((clause) => renderSegment(verdict, clause, false))))));
}

// Render `passage` highlighted in its source text, or alone if the source text at its offsets differs.
function renderEvidence(passage, index, pastedText) {
  const { report, attributedTo } = passage;
  let codePoints = toCodePoints(report?.text ?? pastedText);
  let range = passage;
  if (codePoints.slice(passage.start, passage.end).join("") !== passage.text) {
    codePoints = toCodePoints(passage.text);
    range = { start: 0, end: codePoints.length };
  }
  const [start, end] = [
    Math.max(range.start - CONTEXT_LENGTH, 0),
    Math.min(range.end + CONTEXT_LENGTH, codePoints.length),
  ];
  const [prefix, highlight, suffix] = wrapRanges(codePoints, [range], (text) => h("mark", text), start, end);
  return h("li", { id: `evidence-${index}`, tabindex: -1 },
    h("span.number", index + 1),
    h("div",
      h("blockquote", getTextAttributes(codePoints.slice(start, end).join(""), report?.language),
        start ? `…${prefix.replace(/^\S{0,20}\s|^\p{M}+/u, "")}` : prefix,
        highlight,
        end < codePoints.length ? `${suffix.replace(/\s\S{0,20}$/u, "")}…` : suffix),
      report
        ? renderCitation(report, passage, attributedTo)
        : h("p.meta", attributedTo && [h("span.speaker", h("bdi", formatSpeaker(attributedTo))), " · "], "Your text")));
}

// Render a sentence's stances grouped by label, with one quotation per origin. Return false for fewer than two labels.
function renderStances({ stances, text }, isMultiSentence) {
  const stancesByLabel = Map.groupBy(stances, (stance) => stance.label);
  const renderGroup = (group) => {
    const distinctStances = [...Map.groupBy(group, (stance) => stance.origin ?? stance.text).values()]
      .map(([stance]) => stance);
    const [visibleQuotations, collapsedQuotations] = [
      distinctStances.slice(0, MAX_VISIBLE_STANCE_COUNT),
      distinctStances.slice(MAX_VISIBLE_STANCE_COUNT),
    ].map((subset) => subset.map((stance) => renderQuotation(stance, stance.speaker)));
    return h("div.side",
      h("p",
        renderBadge(group[0]),
        ` by ${formatCount(new Set(group.map((stance) => stance.document)).size, "report")} `,
        group[0].superseded && h("span.tag", "Superseded by a later report")),
      visibleQuotations,
      collapsedQuotations.length > 0 &&
        h("details", h("summary", `${collapsedQuotations.length} more`), collapsedQuotations));
  };
  return stancesByLabel.size > 1 && h("section.card",
    h("h2", "Where the sources stand"),
    isMultiSentence && h("p.meta", h("bdi", text)),
    [...stancesByLabel.values()].map(renderGroup));
}

const renderEventVerdicts = ({ events, text }, isMultiSentence) =>
  events.length > Number(isMultiSentence) && h("section.card",
    h("h2", events.length > 1 ? "In each matching event" : "The event"),
    isMultiSentence && h("p.meta", h("bdi", text)),
    h("ol.clauses", events.map((eventVerdict) =>
      h("li",
        h("div", renderBadge(eventVerdict)),
        h("p", h("a", { href: buildHref(["event", eventVerdict.event]) }, h("bdi", eventVerdict.title)))))));

function renderPaths(paths) {
  const isTranslation = ({ steps }) => steps.length === 1 && steps[0].role === "translation";
  const renderPath = ({ source, target, steps, contradicts }) => {
    const words = [source.text, ...steps.slice(0, -1).map((step) => step.target), target.text];
    const summaryParts = words.map((word, index) =>
      [index > 0 && (contradicts && index === words.length - 1 ? " ≠ " : " → "), h("bdi.word", word)]);
    const renderStep = ({ sentence, gloss }) => h("li", sentence, gloss && h("p.meta", `Gloss: ${gloss}`));
    return h("details.chain", h("summary", summaryParts), h("ol", steps.map(renderStep)));
  };
  const translationPaths = paths.filter(isTranslation);
  return paths.length > 0 && h("section.card",
    h("h2", "From the reports’ words to the claim’s"),
    paths.filter((path) => !isTranslation(path)).map(renderPath),
    translationPaths.length > 0 && h("details",
      { open: translationPaths.length === paths.length && translationPaths.length < 6 },
      h("summary", formatCount(translationPaths.length, "translated word")),
      translationPaths.map(renderPath)));
}
