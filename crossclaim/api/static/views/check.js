// The check view: a form for a claim or a multi-sentence draft, and its verdict.

import { REPORT_FIELDS } from "../api.js";
import { h, setChildren } from "../dom.js";
import { navigateToRoute } from "../routes.js";
import { renderVerdict } from "../verdict.js";
import { renderCollection, renderVerdictActions } from "../verdict_collection.js";
import { renderField, renderForm, renderSelect, runTask } from "../widgets.js";

const SENTENCE_VERDICT_FIELDS = `label disputed origins { reports origins unknown }
      stances { document start end text label speaker superseded origin report { ${REPORT_FIELDS} } }
      events { event title label disputed }`;
const CHECK_QUERY = `query Check($claim: String!, $eventIds: [ID!], $texts: [String!], $asOf: String) {
  check(claim: $claim, eventIds: $eventIds, texts: $texts, asOf: $asOf) {
    claim label disputed undated model audit
    probabilities { entailment neutral contradiction }
    clauses { start end label evidence }
    sentences {
      start end text evidence ${SENTENCE_VERDICT_FIELDS}
    }
    evidence { document start end text attributedTo report { ${REPORT_FIELDS} text } }
    justification {
      paths { contradicts source { text } target { text } steps { target role gloss sentence approximate } }
    }
  }
}`;
const TITLE_QUERY = "query Title($id: ID!) { event(id: $id) { title } }";

export async function renderCheckView(view) {
  const parameters = Object.fromEntries(view.parameters);
  const event = parameters.event && (await view.runQuery(TITLE_QUERY, { id: parameters.event })).event;
  const scope = parameters.against ?? (parameters.event ? "event" : "store");
  // Pasted text is too long for a URL, so it is stored in sessionStorage.
  const pastedText = sessionStorage.getItem("text") ?? "";
  const [resultContainer, collectionContainer] = [h("div.result", { "aria-live": "polite" }), h("div")];
  const checkClaim = async () => {
    const scopeVariables = {
      store: { asOf: parameters.asOf },
      event: { asOf: parameters.asOf, eventIds: [parameters.event] },
      text: { texts: [pastedText] },
    }[scope];
    const { check: verdict } = await view.runQuery(CHECK_QUERY, { claim: parameters.claim, ...scopeVariables });
    return renderVerdict(verdict, pastedText, (container) =>
      renderVerdictActions(container, verdict, collectionContainer));
  };
  setChildren(collectionContainer, renderCollection(collectionContainer));
  if (parameters.claim && (scope !== "text" || pastedText))
    view.addMountCallback(() =>
      runTask(resultContainer, checkClaim, "Reading the reports. The first check also loads the models."));
  else
    setChildren(resultContainer, h("p.meta.hint",
      "Write one statement, or paste a whole draft to have it checked sentence by sentence. Any language will do."));
  return [
    h("h1", "Check a claim"),
    renderClaimForm(parameters, scope, event, pastedText),
    resultContainer,
    collectionContainer,
  ];
}

function renderClaimForm(parameters, scope, event, pastedText) {
  const scopeOptions = [
    ["store", "All stored reports"],
    ...(parameters.event ? [["event", `Event: ${event?.title ?? parameters.event}`]] : []),
    ["text", "A text that I paste"],
  ];
  const textInput = h("textarea", { name: "text", rows: 6, dir: "auto", required: true }, pastedText);
  const asOfInput = h("input", { name: "asOf", type: "date", value: parameters.asOf });
  const fields = [
    renderField("Text to check against, which is not stored", textInput),
    renderField("As known on (optional)", asOfInput),
  ];
  const scopeSelect = renderSelect({ name: "against", onchange: () => toggleFields() }, scopeOptions, scope);
  const toggleFields = () => {
    textInput.disabled = fields[0].hidden = scopeSelect.value !== "text";
    asOfInput.disabled = fields[1].hidden = scopeSelect.value === "text";
  };
  toggleFields();
  const handleKeyDown = (keyEvent) =>
    keyEvent.key === "Enter" && !keyEvent.shiftKey && !keyEvent.isComposing &&
    (keyEvent.preventDefault(), keyEvent.target.form.requestSubmit());
  const handleSubmit = ({ text, ...values }) => {
    if (text) sessionStorage.setItem("text", text);
    navigateToRoute(["check"], { ...values, event: parameters.event });
  };
  return renderForm(".question", handleSubmit,
    h("textarea",
      {
        id: "claim", name: "claim", rows: 2, dir: "auto", required: true,
        "aria-label": "Claim or draft", placeholder: "A claim, or a whole draft", onkeydown: handleKeyDown,
      },
      parameters.claim),
    fields[0],
    h("div.row", renderField("Check against", scopeSelect), fields[1], h("button.primary", "Check")));
}
