// Client for the public GraphQL API, the only API that the page uses.

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

// An API key from the form is in sessionStorage (one tab). A key from a sign-in link is in localStorage (all tabs).
const getKey = () => sessionStorage.getItem("key") ?? localStorage.getItem("key");
export const storeKey = (key) => sessionStorage.setItem("key", key);
export const hasKey = () => getKey() !== null;

// Store the key from the link that `crossclaim serve` prints, and remove it from the address bar.
export function signInFromLink() {
  const key = location.hash.match(/^#key=([!-~]+)$/)?.[1];
  if (!key) return;
  sessionStorage.removeItem("key");
  localStorage.setItem("key", key);
  history.replaceState(null, "", "#/");
}

export function postRequest(body, headers = {}) {
  const authHeaders = hasKey() ? { authorization: `Bearer ${getKey()}` } : {};
  return fetch("graphql", {
    method: "POST",
    headers: { "content-type": "application/json", ...authHeaders, ...headers },
    body: JSON.stringify(body),
  });
}

// Return the response's `data` with its `notes` extension. Throw ApiError on a network or GraphQL error.
export async function executeQuery(query, variables = {}) {
  let response;
  try {
    response = await (await postRequest({ query, variables })).json();
  } catch {
    throw new ApiError("OFFLINE", "The server does not answer. See that “crossclaim serve” is still running.");
  }
  if (response.errors) throw new ApiError(response.errors[0].extensions?.code, response.errors[0].message);
  return { ...response.data, notes: response.extensions?.notes ?? [] };
}

// Return every page of the connection that `getConnection(data)` selects. `query` must declare `$after`.
export async function fetchAllPages(runQuery, query, variables, getConnection) {
  const pages = [];
  do pages.push(getConnection(await runQuery(query, { ...variables, after: pages.at(-1)?.pageInfo.endCursor })));
  while (pages.at(-1).pageInfo.hasNextPage);
  return pages;
}

export const PAGE_INFO_FIELDS = "pageInfo { hasNextPage endCursor }";
export const REPORT_FIELDS = "id headline language source published";
export const PASSAGE_FIELDS = `start end text report { ${REPORT_FIELDS} }`;
