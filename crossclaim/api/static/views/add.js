// The add view: ingest reports from files, pasted text or a URL, and poll the resulting jobs.

import { ApiError } from "../api.js";
import { h, joinParts, setChildren } from "../dom.js";
import { buildHref } from "../routes.js";
import { formatCount, formatDate } from "../text.js";
import { renderButton, renderError, renderField, renderForm, renderSelect, runTask } from "../widgets.js";

const JOB_FIELDS = "id created done paused queued added updated unchanged failed cancelled";
const ITEM_FIELDS = "items { index documentId state cause }";
const buildJobOperation = (signature, field) =>
  `${signature} {\n  job: ${field} {\n    ${JOB_FIELDS} ${ITEM_FIELDS}\n  }\n}`;
const INGEST_FILES_MUTATION = buildJobOperation(
  "mutation Files($files: [FileInput!]!, $encoding: String!, $order: String)",
  "ingestFiles(files: $files, encoding: $encoding, dateOrder: $order)",
);
const INGEST_TEXT_MUTATION = buildJobOperation(
  "mutation Text($document: DocumentInput!, $replace: Boolean!)",
  "ingest(documents: [$document], replace: $replace)",
);
const REVISED_DOCUMENT_QUERY =
  "query Revised($document: DocumentInput!) {\n  revisedDocument(document: $document) { id headline }\n}";
const INGEST_URL_MUTATION = buildJobOperation("mutation Urls($url: String!)", "ingestUrls(urls: [$url])");
const JOB_QUERY = buildJobOperation("query Job($id: ID!)", "job(id: $id)");
const RETRY_MUTATION = buildJobOperation("mutation Retry($id: ID!)", "retryJob(id: $id)");
const CANCEL_MUTATION = buildJobOperation("mutation Cancel($id: ID!)", "cancelJob(id: $id)");
const RECENT_JOBS_QUERY = `query Jobs {\n  jobs(first: 5) {\n    nodes { ${JOB_FIELDS} ${ITEM_FIELDS} }\n  }\n}`;
const MAX_FILE_BYTES = 11 << 20;
const POLL_INTERVAL_MILLISECONDS = 700;
const MAX_VISIBLE_ERROR_COUNT = 5;

export async function renderAddView(view) {
  const jobList = h("ol.jobs", { "aria-live": "polite" });
  // Prepend a card to the job list, and render the result of the async function `task` in it.
  const submitJob = (title, task) => {
    const container = h("div");
    jobList.prepend(h("li.card", h("h3", h("bdi", title)), container));
    jobList.firstChild.scrollIntoView({ block: "nearest" });
    return runTask(container, task, "Sending…");
  };
  const { jobs } = await view.runQuery(RECENT_JOBS_QUERY);
  setChildren(jobList, jobs.nodes.map((job) =>
    h("li.card", h("h3", `Sent ${formatDate(job.created)}`), renderProgress(view, job))));
  return [
    h("h1", "Add reports"),
    h("div.pair",
      h("div", renderFileForm(view, submitJob), renderUrlForm(view, submitJob)),
      renderTextForm(view, submitJob)),
    h("h2.section", "Recent jobs"),
    jobList,
  ];
}

function renderFileForm(view, submitJob) {
  const encodingInput = h("input", { value: "utf-8", size: 10 });
  const dateOrderSelect = renderSelect({}, [["", "Refuse if unclear"], ["dmy", "Day first"], ["mdy", "Month first"]]);
  const uploadFiles = async (files) => {
    for (const file of [...files]) {
      await submitJob(file.name, async () =>
        renderJob(view, await view.runQuery(INGEST_FILES_MUTATION, {
          files: [{ name: file.name, content: await readBase64(file) }],
          encoding: encodingInput.value,
          order: dateOrderSelect.value || null,
        })));
    }
  };
  const handleDrag = (event) => (event.preventDefault(), dropZone.classList.toggle("over", event.type === "dragover"));
  const handleChange = ({ target }) => (uploadFiles(target.files), (target.value = ""));
  const dropZone = h("label.drop",
    {
      ondragover: handleDrag,
      ondragleave: handleDrag,
      ondrop: (event) => (handleDrag(event), uploadFiles(event.dataTransfer.files)),
    },
    h("input.unseen", { type: "file", multiple: true, onchange: handleChange }),
    h("b", "Drop files here, or choose them"),
    h("span.meta", "Text, Markdown, PDF, web pages, CSV, Excel, JSON, feeds or WARC"));
  return h("section.card", h("h2", "Files"), dropZone,
    h("details",
      h("summary", "Encoding and dates"),
      h("div.row", renderField("Encoding", encodingInput), renderField("A date like 03/04/2024", dateOrderSelect))));
}

async function readBase64(file) {
  const createInputError = (message) => new ApiError("BAD_INPUT", message);
  if (file.size > MAX_FILE_BYTES)
    throw createInputError("The page takes files of up to 11 MiB. Add this one with “crossclaim ingest”.");
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () =>
      reject(createInputError("It cannot be read. If it is a folder, drop the files that it holds."));
    reader.readAsDataURL(file);
  });
}

const renderJob = (view, { job, notes }) => [renderProgress(view, job), notes.map((note) => h("p.meta", note))];

// `formElement` is reset only after the server accepts the input, so that an error does not discard it.
const submitUrl = (view, submitJob, values, formElement) =>
  submitJob(values.url, async () => {
    const response = await view.runQuery(INGEST_URL_MUTATION, values);
    if (!response.job.failed) formElement.reset();
    return renderJob(view, response);
  });

const renderUrlForm = (view, submitJob) =>
  h("section.card", h("h2", "A web page or feed"),
    renderForm(".search", (values, formElement) => submitUrl(view, submitJob, values, formElement),
      h("input", { name: "url", type: "url", required: true, "aria-label": "URL", placeholder: "https://" }),
      h("button.primary", "Fetch")));

// Ingest `document`. If it appears to revise a stored report, first ask whether to replace that report or add another.
function submitText(view, submitJob, document, formElement) {
  const ingestDocument = async (replacedId) => {
    const response = await view.runQuery(INGEST_TEXT_MUTATION,
      { document: { ...document, id: replacedId }, replace: Boolean(replacedId) });
    if (!response.job.failed) formElement.reset();
    return renderJob(view, response);
  };
  return submitJob(document.title || document.text.slice(0, 60), async () => {
    const { revisedDocument: storedReport } = await view.runQuery(REVISED_DOCUMENT_QUERY, { document });
    if (!storedReport) return ingestDocument();
    const container = h("div");
    return setChildren(container,
      h("p", "This looks like a revision of ",
        h("a", { href: buildHref(["report", storedReport.id]) }, h("bdi", storedReport.headline))),
      h("p.meta", "A correction keeps the earlier text as a version."),
      h("div.row",
        renderButton("Correct that report",
          () => runTask(container, () => ingestDocument(storedReport.id), "Sending…"), ".primary"),
        renderButton("Add as another report", () => runTask(container, () => ingestDocument(), "Sending…"))));
  });
}

const renderTextForm = (view, submitJob) =>
  h("section.card", h("h2", "A text"),
    renderForm("", (values, formElement) => submitText(view, submitJob, values, formElement),
      renderField("Text of the report", h("textarea", { name: "text", rows: 7, dir: "auto", required: true })),
      h("div.row",
        renderField("Title", h("input", { name: "title", dir: "auto" })),
        renderField("Source", h("input", { name: "source", dir: "auto" })),
        renderField("Published", h("input", { name: "published", type: "date" })),
        h("button.primary", "Add"))));

// Render the status of `initialJob`, and poll it until it is done or `view` is no longer active.
function renderProgress(view, initialJob) {
  const container = h("div");
  let pollTimer;
  const runJobOperation = (operation) => {
    clearTimeout(pollTimer);
    view.runQuery(operation, { id: initialJob.id }).then(
      ({ job }) => updateProgress(job),
      (error) => setChildren(container, renderError(error, () => runJobOperation(JOB_QUERY))),
    );
  };
  const updateProgress = (job) => {
    const { items, queued: queuedCount } = job;
    const countLabels = ["added", "updated", "unchanged", "failed", "cancelled"]
      .map((itemState) => job[itemState] && `${job[itemState].toLocaleString("en")} ${itemState}`);
    const storedItem = items.find((item) => ["ADDED", "UPDATED", "UNCHANGED"].includes(item.state));
    const failedItems = items.filter((item) => item.cause);
    const errorElements = failedItems.map((item) =>
      h("li", h("b", "✕ "), item.documentId && `${item.documentId}: `, item.cause));
    const state = JSON.stringify([countLabels, job.paused, job.done]);
    if (container.dataset.state !== state || container.querySelector(".state")) {
      setChildren(container,
        h("div.bar",
          h("p",
            joinParts([queuedCount && `${formatCount(queuedCount, "report")} to go`, ...countLabels], " · "),
            !items.length && "It held no report."),
          h("div.row",
            storedItem && job.done && h("a", { href: buildHref(["report", storedItem.documentId]) },
              items.length > 1 ? "Open the first" : "Open it"),
            !job.done && renderButton("Cancel", () => runJobOperation(CANCEL_MUTATION), ".small"),
            job.done && failedItems.some((item) => item.documentId) + job.cancelled > 0 &&
              renderButton("Retry", () => runJobOperation(RETRY_MUTATION), ".small"))),
        !job.done && h("progress", { max: items.length, value: items.length - queuedCount, "aria-label": "Progress" }),
        job.paused && h("p.causes", job.paused),
        failedItems.length > 0 && h("ul.causes", errorElements.slice(0, MAX_VISIBLE_ERROR_COUNT)),
        failedItems.length > MAX_VISIBLE_ERROR_COUNT && h("details",
          h("summary", `${failedItems.length - MAX_VISIBLE_ERROR_COUNT} more`),
          h("ul.causes", errorElements.slice(MAX_VISIBLE_ERROR_COUNT))));
    }
    container.dataset.state = state;
    if (!job.done)
      pollTimer = setTimeout(() => view.isActive && runJobOperation(JOB_QUERY), POLL_INTERVAL_MILLISECONDS);
  };
  updateProgress(initialJob);
  return container;
}
