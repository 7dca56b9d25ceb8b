// The dialog that edits a stored report.

import { ApiError } from "../api.js";
import { h } from "../dom.js";
import { reloadView } from "../routes.js";
import { openConfirmDialog, renderField } from "../widgets.js";

const JOB_FIELDS = "id done paused items { cause }";
const EDIT_MUTATION =
  `mutation Edit($document: DocumentInput!) { job: ingest(documents: [$document], replace: true) { ${JOB_FIELDS} } }`;
const JOB_QUERY = `query Job($id: ID!) { job(id: $id) { ${JOB_FIELDS} } }`;
const POLL_INTERVAL_MILLISECONDS = 300;

async function saveReport(view, document) {
  let { job } = await view.runQuery(EDIT_MUTATION, { document });
  while (!job.done) {
    if (job.paused) throw new ApiError("UNAVAILABLE", job.paused);
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MILLISECONDS));
    ({ job } = await view.runQuery(JOB_QUERY, { id: job.id }));
  }
  if (job.items[0].cause) throw new ApiError("BAD_INPUT", job.items[0].cause);
  reloadView();
}

export function openEditDialog(view, report) {
  const renderInput = (name, value) => h("input", { name, value: value ?? "", dir: "auto" });
  openConfirmDialog({
    title: "Edit this report",
    body: [
      renderField("Text of the report",
        h("textarea", { name: "text", rows: 12, dir: "auto", required: true }, report.text)),
      renderField("Title", renderInput("title", report.title)),
      renderField("Source", renderInput("source", report.source)),
      renderField("Published", renderInput("published", report.publishedInferred ? "" : report.published)),
      h("p.meta", "The present text is kept as an earlier version. An empty field keeps its value."),
    ],
    confirmLabel: "Save",
    onConfirm: (values) => saveReport(view, { ...values, id: report.id, url: report.url }),
  });
}
