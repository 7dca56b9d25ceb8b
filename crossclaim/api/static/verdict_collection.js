// Collect verdicts in sessionStorage, and export them as one HTML report for an editor.

import { downloadFile, h, setChildren } from "./dom.js";
import { formatCount } from "./text.js";
import { renderButton } from "./widgets.js";

const loadVerdicts = () => JSON.parse(sessionStorage.getItem("dossier") ?? "[]");
const storeVerdicts = (verdicts) => sessionStorage.setItem("dossier", JSON.stringify(verdicts));

// The server renders one HTML page per verdict. Append the <article> of each later page to the first, and download it.
function downloadReport(htmlPages) {
  const [firstPage, ...otherPages] = htmlPages.map((html) => new DOMParser().parseFromString(html, "text/html"));
  firstPage.querySelector("main").append(...otherPages.map((page) => page.querySelector("article")));
  downloadFile("checked-claims.html", "text/html", `<!doctype html>\n${firstPage.documentElement.outerHTML}`);
}

// Render into `container` the buttons that download a verdict or add it to the collection in `collectionContainer`.
export function renderVerdictActions(container, { claim, audit }, collectionContainer) {
  const addVerdict = ({ target }) => {
    try {
      storeVerdicts([...loadVerdicts(), { claim, audit }]);
      target.textContent = "Added to the collection below";
    } catch {
      target.textContent = "The collection is full. Save it and empty it first.";
    }
    target.disabled = true;
    setChildren(collectionContainer, renderCollection(collectionContainer));
  };
  return setChildren(container,
    renderButton("Save as a report", () => downloadReport([audit]), ".small"),
    renderButton("Collect with others", addVerdict, ".small"));
}

// Return the list of collected verdicts, or false if there are none. Removing a verdict re-renders `container`.
export function renderCollection(container) {
  const verdicts = loadVerdicts();
  const updateCollection = (remainingVerdicts) =>
    (storeVerdicts(remainingVerdicts), setChildren(container, renderCollection(container)));
  return verdicts.length > 0 && h("section.card",
    h("div.bar",
      h("h2", `${formatCount(verdicts.length, "collected verdict")}`),
      renderButton("Save all as one report", () => downloadReport(verdicts.map((verdict) => verdict.audit)), ".small")),
    h("ul.plain", verdicts.map(({ claim }, index) =>
      h("li.bar",
        h("bdi", claim.slice(0, 200)),
        renderButton("Remove", () => updateCollection(verdicts.toSpliced(index, 1)), ".small")))));
}
