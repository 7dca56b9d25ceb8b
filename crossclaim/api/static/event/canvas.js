// Render a graph with Cytoscape, using the page's CSS colors, with zoom buttons and arrow-key panning.

import { h, setChildren } from "../dom.js";
import { renderButton, runTask } from "../widgets.js";

const PAN_OFFSETS = {
  ArrowLeft: { x: 80, y: 0 },
  ArrowRight: { x: -80, y: 0 },
  ArrowUp: { x: 0, y: 80 },
  ArrowDown: { x: 0, y: -80 },
};

// `graphSpec` has `elements`, `layout`, `legend`, `label`, `buildStyle(getColor)`, `initViewport(cy)` and
// `renderDetails(nodeData)`.
export function renderCanvas(view, graphSpec) {
  let cy;
  const scaleZoom = (factor) =>
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  const handleKeyDown = (event) => {
    if (PAN_OFFSETS[event.key]) event.preventDefault(), cy.panBy(PAN_OFFSETS[event.key]);
  };
  const container = h("div.canvas",
    { tabindex: 0, role: "img", "aria-label": `${graphSpec.label} The arrow keys move it.`, onkeydown: handleKeyDown });
  const detailsContainer = h("div.detail", { "aria-live": "polite" });
  const getColor = (name) => getComputedStyle(container).getPropertyValue(`--${name}`);

  const drawGraph = async () => {
    const { default: cytoscape } = await import("../vendor/cytoscape/cytoscape.esm.min.mjs");
    if (!view.isActive) return null;
    const { elements, layout } = graphSpec;
    cy = cytoscape({
      container, elements, layout, style: graphSpec.buildStyle(getColor),
      userZoomingEnabled: false, autoungrabify: true, autounselectify: true, maxZoom: 2,
    });
    graphSpec.initViewport(cy);
    cy.on("mouseover tap", "node", ({ target }) => {
      cy.elements(".lit").removeClass("lit");
      target.closedNeighborhood().addClass("lit");
      setChildren(detailsContainer, graphSpec.renderDetails(target.data()));
    });
    const darkModeQuery = matchMedia("(prefers-color-scheme: dark)");
    darkModeQuery.onchange = () => cy.style(graphSpec.buildStyle(getColor));
    addEventListener("hashchange", () => ((darkModeQuery.onchange = null), cy.destroy()), { once: true });
    return h("p.meta", "Drag to move it. Point at a node to see more.");
  };
  view.addMountCallback(() => runTask(detailsContainer, drawGraph, "Drawing…"));
  return h("figure.card.graph",
    h("div.bar",
      h("figcaption.meta", graphSpec.legend),
      h("div.row",
        renderButton("Zoom in", () => scaleZoom(1.4), ".small"),
        renderButton("Zoom out", () => scaleZoom(1 / 1.4), ".small"),
        renderButton("Fit", () => cy.fit(20), ".small"))),
    container,
    detailsContainer);
}
