// Hash-based routing. Browsers do not send the URL fragment, so a claim in a route never reaches a proxy's log.

// Return `#/path?query`. An array in `parameters` repeats its name; falsy values except 0 are omitted.
export function buildHref(path, parameters = {}) {
  const entries = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().filter((item) => item || item === 0).map((item) => [name, item]),
  );
  return `#/${path.map(encodeURIComponent).join("/")}${entries.length ? `?${new URLSearchParams(entries)}` : ""}`;
}

export function parseRoute() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { path: path.split("/").map(decodeURIComponent), parameters: new URLSearchParams(query) };
}

export const reloadView = () => dispatchEvent(new Event("hashchange"));

export function navigateToRoute(path, parameters) {
  const previousUrl = location.href;
  location.hash = buildHref(path, parameters);
  if (location.href === previousUrl) reloadView();
}

export const buildPassageHref = (reportId, { start, end }) => buildHref(["report", reportId], { start, end });
