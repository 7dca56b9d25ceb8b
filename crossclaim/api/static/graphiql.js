// Mount GraphiQL with the stored API key, and with the query and variables from the URL fragment.

import { postRequest } from "./api.js";

const parameters = new URLSearchParams(location.hash.slice(1));

ReactDOM.createRoot(document.getElementById("root")).render(
  React.createElement(GraphiQL, {
    fetcher: async (body, options) => (await postRequest(body, options?.headers)).json(),
    query: parameters.get("query") ?? undefined,
    variables: parameters.get("variables") ?? undefined,
    defaultQuery: "{\n  events(first: 5) {\n    nodes { id title }\n  }\n}\n",
  }),
);
