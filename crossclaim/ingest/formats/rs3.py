"""Read and write the `.rs3` format of RSTTool and rstWeb, in which each segment and group references its parent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import regex
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, fromstring

from crossclaim.domain.discourse.rst_tree import Offsets, Span
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.text.control_characters import INVALID_XML_CHARACTER, escape_xml_controls
from crossclaim.ingest.formats.rs3_relations import normalize_relation

_EduRange = tuple[int, int]
_NO_SPACE_AFTER_PATTERN = regex.compile(r"[\s\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65]")


def read_rs3(content: bytes | str) -> dict[str, object]:
    """Parse `content` into a record with its `text` and its binary tree, `rst`.

    >>> record = read_rs3('''<rst><body>
    ...     <segment id="1">The bridge closed</segment>
    ...     <segment id="2" parent="1" relname="cause">because it cracked.</segment>
    ... </body></rst>''')
    >>> record["text"]
    'The bridge closed because it cracked.'
    >>> record["rst"]
    {'edus': [(0, 17), (18, 37)], 'nodes': [Span(first=0, split=1, stop=2, nuclearity='NS', relation='causal')]}
    """
    try:
        root = fromstring(content.lstrip())
    except DefusedXmlException:
        raise BadInputError("declares XML entities, which are not read") from None
    except (ParseError, ValueError, LookupError) as error:
        raise BadInputError(f"is not XML: {error}. If it is not UTF-8, name its encoding with --encoding") from None
    nodes = [*root.iterfind("body/segment"), *root.iterfind("body/group")]
    edus: list[Offsets] = []
    text, leaf_ranges = "", {}
    for segment in root.iterfind("body/segment"):
        raw_text = "".join(segment.itertext())
        if edu_text := raw_text.strip():
            text += "" if not text or _NO_SPACE_AFTER_PATTERN.match(text[-1]) else " "
            leaf_ranges[segment] = (len(edus), len(edus) + 1)
            edus.append((len(text), len(text) + len(edu_text)))
            text += edu_text if raw_text[0].isspace() else raw_text
    if not edus:
        raise BadInputError("is not an .rs3 file: it has no segment with text")
    multinuclear_relations = {
        relation.get("name") for relation in root.iterfind("header/relations/rel[@type='multinuc']")
    }
    return {
        "text": text.rstrip(),
        "rst": {"edus": edus, "nodes": _TreeBinarizer(nodes, leaf_ranges, multinuclear_relations).spans},
    }


class _TreeBinarizer:
    """Converts the n-ary tree of an .rs3 file to the binary `spans`.

    Multiple nuclei are right-branching. A nucleus attaches the satellites after it and then those before it, nearest
    first.
    """

    def __init__(
        self, nodes: list[Element], leaf_ranges: dict[Element, _EduRange], multinuclear_relations: set[str | None]
    ) -> None:
        self.spans: list[Span] = []
        self._ranges, self._multinuclear_relations = dict(leaf_ranges), multinuclear_relations
        id_counts = Counter(node.get("id") for node in nodes)
        if duplicate_ids := [node_id for node_id, count in id_counts.items() if count > 1]:
            raise BadInputError(f"has two nodes with the id {duplicate_ids[0]!r}")
        children_by_parent_id = defaultdict(list)
        for node in nodes:
            children_by_parent_id[node.get("parent") or None].append(node)
        breadth_first_nodes = list(roots := children_by_parent_id.pop(None, []))
        for node in breadth_first_nodes:
            breadth_first_nodes += children_by_parent_id[node.get("id")]
        if unreachable_nodes := set(nodes) - set(breadth_first_nodes):
            node_id = min(str(node.get("id")) for node in unreachable_nodes)
            raise BadInputError(f"has a node ({node_id}) whose ancestors include a missing node or form a cycle")
        for node in reversed(breadth_first_nodes):
            children = [child for child in children_by_parent_id[node.get("id")] if child in self._ranges]
            self._binarize_node(node, children)
        self._join_nuclei([self._ranges[root] for root in roots if root in self._ranges], "conjunction", "the root")

    def _binarize_node(self, node: Element, children: list[Element]) -> None:
        """Add the spans that join `children` under `node`, and store the EDU range that they cover."""
        relation_counts = Counter(
            child.get("relname") for child in children if child.get("relname") in self._multinuclear_relations
        )
        nucleus_relation = (
            max(relation_counts, key=relation_counts.__getitem__)
            if relation_counts and node.get("type") == "multinuc"
            else "span"
        )
        nuclei = [self._ranges[child] for child in children if child.get("relname") == nucleus_relation]
        satellites = [
            (self._ranges[child], child.get("relname", ""))
            for child in children
            if child.get("relname") != nucleus_relation
        ]
        location = f"node {node.get('id')}"
        if node in self._ranges:
            nuclei.append(self._ranges[node])
        if not nuclei:
            if satellites:
                raise BadInputError(f"has satellites with no nucleus at {location}")
            return
        join_relation = "conjunction" if nucleus_relation == "span" else normalize_relation(str(nucleus_relation))
        nucleus = self._join_nuclei(nuclei, join_relation, location)
        satellites.sort(key=lambda item: (item[0] < nucleus, abs(item[0][0] - nucleus[0])))
        for satellite, relation in satellites:
            join_arguments = (satellite, nucleus, "SN") if satellite < nucleus else (nucleus, satellite, "NS")
            nucleus = self._join_ranges(*join_arguments, normalize_relation(relation), location)
        self._ranges[node] = nucleus

    def _join_nuclei(self, nuclei: list[_EduRange], relation: str, location: str) -> _EduRange:
        *preceding_nuclei, joined_range = sorted(nuclei)
        for nucleus in reversed(preceding_nuclei):
            joined_range = self._join_ranges(nucleus, joined_range, "NN", relation, location)
        return joined_range

    def _join_ranges(
        self, left: _EduRange, right: _EduRange, nuclearity: str, relation: str, location: str
    ) -> _EduRange:
        if left[1] != right[0]:
            raise BadInputError(f"joins segments that are not adjacent at {location}")
        self.spans.append(Span(left[0], right[0], right[1], nuclearity, relation))
        return left[0], right[1]


def write_rs3(text: str, edus: Sequence[Offsets], tree: Sequence[Span]) -> str:
    """Serialize `tree` as .rs3. Segments keep their trailing whitespace, so `read_rs3` restores `text` and `edus`."""
    root = Element("rst")
    relations, body = SubElement(SubElement(root, "header"), "relations"), SubElement(root, "body")
    typed_relations = {(span.relation, "multinuc" if span.nuclearity == "NN" else "rst") for span in tree}
    for relation, relation_type in sorted(typed_relations):
        SubElement(relations, "rel", name=relation, type=relation_type)
    node_ids = map(str, range(1, 4 * len(edus)))
    nodes = {}
    for index, (start, end) in enumerate(edus):
        nodes[index, index + 1] = SubElement(body, "segment", id=next(node_ids))
        segment_end = edus[index + 1][0] if index + 1 < len(edus) else end
        nodes[index, index + 1].text = INVALID_XML_CHARACTER.sub(" ", text[start:segment_end])
    for span in reversed(tree):
        nodes[span.first, span.stop] = _add_span_group(body, node_ids, span, [nodes[child] for child in span.children])
    indent(root)
    content = escape_xml_controls(tostring(root, "unicode").replace("\r", "&#13;"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{content}\n'


def _add_span_group(body: Element, node_ids: Iterator[str], span: Span, children: list[Element]) -> Element:
    """Add the groups that represent `span` to `body`, and return the outermost."""

    def add_parent_group(group_type: str, relation: str, members: list[Element]) -> Element:
        group = SubElement(body, "group", id=next(node_ids), type=group_type)
        for member in members:
            member.attrib |= {"parent": group.attrib["id"], "relname": relation}
        return group

    if span.nuclearity == "NN":
        return add_parent_group("multinuc", span.relation, children)
    nucleus, satellite = children if span.nuclearity == "NS" else children[::-1]
    # Without a span group around it, the satellite could be parsed as another nucleus of the multinuc group.
    if nucleus.get("type") == "multinuc":
        nucleus = add_parent_group("span", "span", [nucleus])
    satellite.attrib |= {"parent": nucleus.attrib["id"], "relname": span.relation}
    return add_parent_group("span", "span", [nucleus])
