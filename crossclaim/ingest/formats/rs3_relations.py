"""Map the relation names of RST tools and treebanks to the 18 `RELATIONS`."""

import re

from crossclaim.domain.discourse.rst_tree import RELATIONS
from crossclaim.domain.errors import BadInputError

_ALIASES_BY_RELATION = {
    "alternation": "disjunction alternative disyunción alternativa",
    "attribution": "",
    "causal": "cause result effect consequence causa resultado",
    "comment": "evaluation interpretation evaluación interpretación",
    "concession": "comparison concesión",
    "condition": "contingency otherwise hypothetical unconditional condición",
    "conjunction": "joint list drift shift lista unión conjunción",
    "contrast": "antithesis adversative unless antítesis contraste",
    "elaboration": "definition example parenthetical elaboración",
    "explanation": "evidence justify motivation reason evidencia justificación motivación",
    "frame": "background context fondo",
    "mode": "manner means analogy preference proportion medio",
    "organization": "preparation heading summary textualorganization preparación resumen",
    "purpose": "enablement goal propósito capacitación",
    "query": "solutionhood solution question response solución",
    "reformulation": "restatement conclusion reformulación",
    "same-unit": "sameunit",
    "temporal": "circumstance sequence circunstancia secuencia",
}
_RELATION_BY_ALIAS = {
    alias: relation for relation in RELATIONS for alias in (relation, *_ALIASES_BY_RELATION[relation].split())
}


def normalize_relation(name: str) -> str:
    """Return the relation for `name`, or raise `BadInputError`.

    In a compound name such as `context-circumstance`, the last known word is used, as the most specific.

    >>> normalize_relation("Antithesis"), normalize_relation("context-circumstance")
    ('contrast', 'temporal')
    """
    words = re.split(r"[-_. ]+", name.lower().replace("same-unit", "sameunit").replace("same_unit", "sameunit"))
    for word in reversed(words):
        if word in _RELATION_BY_ALIAS:
            return _RELATION_BY_ALIAS[word]
    raise BadInputError(
        f"has the relation {name[:40]!r}, which is not known; rename it to one of {', '.join(RELATIONS)}"
    )
