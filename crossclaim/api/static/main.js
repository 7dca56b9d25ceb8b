// Render the view for the current route, and list its GraphQL queries in the footer.

import { executeQuery, signInFromLink } from "./api.js";
import { h, setChildren } from "./dom.js";
import { parseRoute } from "./routes.js";
import { renderAddView } from "./views/add.js";
import { renderCheckView } from "./views/check.js";
import { renderEventView } from "./views/event.js";
import { renderEventsView } from "./views/events.js";
import { renderReportView } from "./views/report.js";
import { renderEmptyState, renderError, renderLoading } from "./widgets.js";

const VIEW_RENDERERS = new Map([
  ["", renderEventsView],
  ["event", renderEventView],
  ["report", renderReportView],
  ["check", renderCheckView],
  ["add", renderAddView],
]);
// A longer string variable is truncated in the footer's query list.
const MAX_VARIABLE_LENGTH = 2000;
const mainElement = document.querySelector("main");
let activeView;

class View {
  #queries = new Map();
  #mountCallbacks = [];

  constructor({ path, parameters }) {
    Object.assign(this, { path, parameters });
  }

  get isActive() {
    return activeView === this;
  }

  // Execute `query`, and record it for the footer's query list.
  runQuery = (query, variables = {}) => {
    const truncateValue = (_, value) =>
      typeof value === "string" && value.length > MAX_VARIABLE_LENGTH ? `${value.slice(0, 60)}…` : value;
    this.#queries.set(query, JSON.stringify(variables, truncateValue, 2));
    if (this.isActive) this.renderQueries();
    return executeQuery(query, variables);
  };

  // Register `callback` to run after the view's elements are attached to the document.
  addMountCallback(callback) {
    this.#mountCallbacks.push(callback);
  }

  runMountCallbacks = () => Promise.all(this.#mountCallbacks.map((callback) => callback()));

  renderQueries() {
    const queryElements = [...this.#queries].map(([query, variables]) =>
      h("div",
        h("pre", query, variables !== "{}" && `\n\n${variables}`),
        h("a", { href: `graphiql#${new URLSearchParams({ query, variables })}` }, "Open in GraphiQL")));
    setChildren(document.querySelector("#queries div"),
      queryElements.length ? queryElements : h("p", "This view has asked nothing yet."));
  }
}

async function renderContent(view) {
  const renderView = VIEW_RENDERERS.get(view.path[0]);
  return renderView
    ? renderView(view)
    : renderEmptyState("There is no such page", h("a", { href: "#/" }, "Go to the events"));
}

async function renderRoute() {
  signInFromLink();
  let route;
  try {
    route = parseRoute();
  } catch {
    route = { path: ["unknown"] };
  }
  const [isFirstRender, view] = [!activeView, (activeView = new View(route))];
  const focusedId = mainElement.contains(document.activeElement) && document.activeElement.id;
  const section = ["check", "add"].includes(view.path[0]) ? view.path[0] : "events";
  for (const link of document.querySelectorAll(".top nav a"))
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  view.renderQueries();
  mainElement.ariaBusy = "true";
  const loadingTimer = setTimeout(() => view.isActive && setChildren(mainElement, renderLoading()), 400);
  const content = await renderContent(view).catch(renderError);
  clearTimeout(loadingTimer);
  if (!view.isActive) return;
  setChildren(mainElement, content);
  const heading = mainElement.querySelector("h1, h2");
  document.title = `${heading.textContent} · Crossclaim`;
  heading.tabIndex = -1;
  if (!isFirstRender)
    ((focusedId && document.getElementById(focusedId)) || (scrollTo(0, 0), heading)).focus({ preventScroll: true });
  await view.runMountCallbacks();
  if (view.isActive) mainElement.ariaBusy = "false";
}

addEventListener("hashchange", renderRoute);
renderRoute();
