"""Find the connected components of an undirected graph in a deterministic order."""

from collections.abc import Hashable, Iterable

from networkx import Graph, connected_components


def find_connected_components[Member: Hashable](
    nodes: Iterable[Member], edges: Iterable[tuple[Member, Member]]
) -> list[list[Member]]:
    """Return the connected components. The components, and the nodes within each, keep the order of `nodes`.

    >>> find_connected_components(["a1", "a2", "a3", "a4"], [("a4", "a1"), ("a3", "a4")])
    [['a1', 'a3', 'a4'], ['a2']]
    """
    index_by_node = {node: index for index, node in enumerate(nodes)}
    graph = Graph(edges)
    graph.add_nodes_from(index_by_node)
    components = (sorted(component, key=index_by_node.__getitem__) for component in connected_components(graph))
    return sorted(components, key=lambda component: index_by_node[component[0]])
