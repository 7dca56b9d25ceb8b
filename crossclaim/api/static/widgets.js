// Shared UI components: loading, empty and error states, form controls, dialogs and paginated lists.

import { fetchAllPages, hasKey, PAGE_INFO_FIELDS, storeKey } from "./api.js";
import { downloadFile, h, setChildren } from "./dom.js";
import { reloadView } from "./routes.js";

export const renderLoading = (message = "Loading…") => h("p.state.loading", { role: "status" }, message);

export const renderEmptyState = (title, ...description) => h("div.state", h("h2", title), h("p", description));

export const renderField = (label, control) => h("label.field", h("span", label), control);

export const renderButton = (label, onClick, classSelector = "") =>
  h(`button${classSelector}`, { type: "button", onclick: onClick }, label);

export const renderSelect = (attributes, options, selectedValue) =>
  h("select", attributes,
    options.map(([value, label]) => h("option", { value, selected: value === selectedValue }, label)));

// Submitting the form calls `onSubmit(values, formElement)`.
export function renderForm(classSelector, onSubmit, ...children) {
  const handleSubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h(`form${classSelector}`, { onsubmit: handleSubmit }, children);
}

export function renderError(error, onRetry = reloadView) {
  if (!error.code) console.error(error);
  if (error.code === "UNAUTHENTICATED" || (error.code === "FORBIDDEN" && hasKey()))
    return renderKeyForm(error, onRetry);
  const isPermanent = ["BAD_INPUT", "NOT_FOUND"].includes(error.code);
  return h("div.state.failed", { role: "alert" },
    h("h2", "That did not work"),
    h("p", error.message),
    !isPermanent && renderButton("Try again", onRetry),
    error.code === "NOT_FOUND" && h("a", { href: "#/" }, "Go to the events"));
}

function renderKeyForm(error, onRetry) {
  const reason =
    error.code === "FORBIDDEN" ? "Your key may only read. " : hasKey() ? "That key was not accepted. " : "";
  return h("div.state", { role: "alert" },
    h("h2", "This server needs a key"),
    h("p", `${reason}Open the link that “crossclaim serve” printed, or ask whoever runs it for a key. ` +
      "A key that you type here is kept until you close this tab."),
    renderForm(".row", ({ key }) => (storeKey(key.trim()), onRetry()),
      renderField("Key",
        h("input", { name: "key", type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" })),
      h("button.primary", "Use this key")));
}

// Maps a container to the loading indicator of its most recent task.
const latestIndicators = new WeakMap();

// Render a loading indicator in `container`, and replace it with the result or error of the async function `task`.
// The result is discarded if a later task has started in the same container.
export async function runTask(container, task, loadingMessage) {
  const indicator = renderLoading(loadingMessage);
  latestIndicators.set(setChildren(container, indicator), indicator);
  const content = await task().catch((error) => renderError(error, () => runTask(container, task, loadingMessage)));
  if (latestIndicators.get(container) === indicator) setChildren(container, content);
}

// Open a modal form that calls `onConfirm(values)` on submit. The dialog stays open if `onConfirm` rejects.
export function openConfirmDialog({ title, body, confirmLabel, isDestructive = false, onConfirm }) {
  const statusContainer = h("div");
  const handleSubmit = async (values, formElement) => {
    formElement.elements.confirm.disabled = true;
    await runTask(statusContainer, async () => (await onConfirm(values), dialog.close()), "Working…");
    formElement.elements.confirm.disabled = false;
  };
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    h("h2", { id: "dialog-title" }, title),
    renderForm("", handleSubmit, body,
      h("div.row.end",
        renderButton("Cancel", () => dialog.close()),
        h(`button.${isDestructive ? "danger" : "primary"}`, { name: "confirm" }, confirmLabel))),
    statusContainer);
  document.body.append(dialog);
  dialog.showModal();
}

export function renderSaveButton(label, filename, mimeType, fetchContent) {
  const statusContainer = h("div");
  const saveFile = () =>
    runTask(statusContainer, async () => downloadFile(filename, mimeType, await fetchContent()), "Saving…");
  return h("div.save", renderButton(label, saveFile, ".small"), statusContainer);
}

// `buildQuery(selection)` must return a connection query that declares `$first` and `$after`.
export const renderCsvButton = (view, fileStem, buildQuery, variables, getConnection) =>
  renderSaveButton("Save as CSV", `${fileStem}.csv`, "text/csv", async () => {
    const pages = await fetchAllPages(
      view.runQuery, buildQuery(`csv ${PAGE_INFO_FIELDS}`), { ...variables, first: 1000 }, getConnection);
    return pages.map(({ csv }, index) => (index ? csv.slice(csv.indexOf("\n") + 1) : csv)).join("");
  });

// Append the nodes of `firstPage` to `listElement`, and return the container of the "Show more" button.
// The button appends the page that `fetchPage(after)` returns.
export function paginateList(listElement, firstPage, fetchPage, renderItem) {
  const buttonContainer = h("div.more");
  const appendPage = (page) => {
    const items = page.nodes.map(renderItem);
    listElement.append(...items);
    const loadNextPage = () =>
      runTask(buttonContainer, async () => appendPage(await fetchPage(page.pageInfo.endCursor)));
    if (page !== firstPage) items[0]?.querySelector("a")?.focus({ preventScroll: true });
    return page.pageInfo.hasNextPage && renderButton("Show more", loadNextPage);
  };
  return setChildren(buttonContainer, appendPage(firstPage));
}
