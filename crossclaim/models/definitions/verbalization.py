"""Verbalize the steps of a path as English sentences, with one template for each role and relation."""

import re

from crossclaim.domain.definitions.justifications import TRANSLATION_ROLE, Step
from crossclaim.domain.definitions.synsets import Lemma, Relation, Role, Segment, Synset
from crossclaim.models.definitions.navigation import SIBLING, SYNONYM, Hop
from crossclaim.models.definitions.word_statistics import WordStatistics

_DEFINITION_TEMPLATE = "{subject} {be} {definition}."
_TEMPLATES: dict[str, str] = {
    Role.SUPERTYPE: "{subject} {be} a kind of {target}.",
    Role.DIFFERENTIA_QUALITY: _DEFINITION_TEMPLATE,
    Role.DIFFERENTIA_EVENT: _DEFINITION_TEMPLATE,
    Role.EVENT_LOCATION: _DEFINITION_TEMPLATE,
    Role.EVENT_TIME: _DEFINITION_TEMPLATE,
    Role.ORIGIN_LOCATION: _DEFINITION_TEMPLATE,
    Role.PURPOSE: _DEFINITION_TEMPLATE,
    Role.ASSOCIATED_FACT: "The definition of “{source}” adds: “{role}”.",
    Relation.HYPERNYM: "{subject} {be} a kind of {target}.",
    Relation.INSTANCE_OF: "{subject} {be} {object}.",
    Relation.PART_OF: "{subject} {be} part of {object}.",
    Relation.ENTAILS: "To {source}, one has to {target}.",
    Relation.CAUSES: "To {source} is to cause someone or something to {target}.",
    Relation.SIMILAR: "“{source}” is close in meaning to “{target}”.",
    Relation.DERIVATION: "The {source_class} “{source}” corresponds to the {target_class} “{target}”.",
    Relation.ANTONYM: "“{source}” is the opposite of “{target}”.",
    SYNONYM: "“{source}” is a synonym of “{target}”.",
    SIBLING: "{subject} and {object} are each {parent}, but not the same one.",
}
_VERB_SUPERTYPE_TEMPLATE = "To {source} is one way to {target}."
_POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
_MASS_NOUN_CATEGORIES = ("noun.substance", "noun.food", "noun.state", "noun.feeling", "noun.attribute")
_COUNT_NOUN_CATEGORIES = ("noun.person", "noun.animal", "noun.plant")
_ABSTRACT_SUFFIX = re.compile("(ion|ness|ity|ism|ment|[ae]nce|ing|ship|hood|[er]ry|ure|ware|ics|[cg]y)$")
_DETERMINER = re.compile(r"(an?|the|any|one|some\w*|anything|anyone|either|each|all|your|\d+)\b", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"(?!uni[^nm]|us[eu]|eu|one\b|ut[ei]|ur[aei]|ubi)[aeiou]|hour|hon[eo]|heir|8|1[18]\b|(?-i:[FHLMNRSX][A-Z])",
    re.IGNORECASE,
)
_PLURAL_NOUN = re.compile(
    r"^(?!news|series|species|measles|diabetes|rabies|lens)(people|police|cattle|.*[^sauio'](?<!ic)s)$"
)
_DANGLING_PREPOSITION = re.compile(r" (of|to|with|for|from|upon|into|at|against|toward)(?=\.$| is (?:one way )?to )")


def verbalize_hop(hop: Hop, word_statistics: WordStatistics) -> Step:
    """Return `hop` as a `Step` whose sentence is filled in from the template for `hop.kind`."""
    source, target = _restore_case(hop.source, hop.synset), _restore_case(hop.target, hop.target_synset)
    kind = hop.kind
    if kind is Role.SUPERTYPE and not hop.target_synset:
        kind = Role.DIFFERENTIA_QUALITY
    elif kind is Role.SUPERTYPE and any(hop.synset.iter_pointers(Relation.INSTANCE_OF)):
        kind = Relation.INSTANCE_OF
    definition = hop.segment and _quote_definition(hop.synset, hop.segment, word_statistics)
    template = _TEMPLATES[Role.ASSOCIATED_FACT if _TEMPLATES[kind] == _DEFINITION_TEMPLATE and not definition else kind]
    if "kind of" in template and hop.synset.pos == "v":
        template = _VERB_SUPERTYPE_TEMPLATE
    sentence = template.format(
        source=source,
        target=target,
        subject=f"to {source}" if hop.synset.pos == "v" else _build_noun_phrase(source, hop.synset, word_statistics),
        be="are" if hop.synset.pos == "n" and _is_plural(source) else "is",
        object=hop.target_synset and _build_noun_phrase(target, hop.target_synset, word_statistics),
        parent=hop.parent and _build_noun_phrase(hop.parent.words[0], hop.parent, word_statistics),
        definition=definition,
        role=hop.segment and hop.synset.definition[hop.segment.start : hop.segment.end],
        source_class=_POS_NAMES[hop.source.pos],
        target_class=_POS_NAMES[hop.target.pos],
    )
    sentence = _DANGLING_PREPOSITION.sub(r" \1 something", sentence)
    sentence = re.sub(r"\w", lambda letter: letter[0].upper(), sentence, count=1)
    return Step(source, target, str(hop.kind), hop.synset.id, hop.synset.definition, sentence)


def verbalize_translation(word: str, english_lemma: Lemma, synset: Synset | None, *, approximate: bool) -> Step:
    """Return the `Step` that translates the non-English `word` as `english_lemma`.

    >>> verbalize_translation("Brücke", Lemma("bridge", "n"), None, approximate=False).sentence
    '“Brücke” translates as “bridge”.'
    """
    english_word = _restore_case(english_lemma, synset)
    sentence = (
        f"“{word}” means roughly “{english_word}” (approximate)."
        if approximate
        else f"“{word}” translates as “{english_word}”."
    )
    synset_id, gloss = (synset.id, synset.definition) if synset else (None, None)
    return Step(word, english_word, TRANSLATION_ROLE, synset_id, gloss, sentence, approximate)


def _restore_case(lemma: Lemma, synset: Synset | None) -> str:
    """Return `lemma.text` with the capitalization that it has in `synset.words`, if it occurs there."""
    return next((word for word in (synset.words if synset else ()) if word.lower() == lemma.text), lemma.text)


def _quote_definition(synset: Synset, segment: Segment, word_statistics: WordStatistics) -> str | None:
    """Return the semicolon-delimited clause of the gloss that contains `segment`, without parentheticals.

    Return None if the clause has no supertype, unless it starts with a word such as "used" or "native".
    """
    text = synset.definition
    start, end = text.rfind(";", 0, segment.start) + 1, (text + ";").index(";", segment.end)
    clause_segments = [other for other in synset.segments if start <= other.start < end]
    clause = " ".join(re.sub(r"\([^()]*\)", "", text[start:end]).split()).replace(" ,", ",").rstrip(".")
    supertype = next((other for other in clause_segments if other.role is Role.SUPERTYPE), None)
    if supertype is None:
        return clause if re.match("used|found|grown|cultivated|native", clause) else None
    if synset.pos == "v":
        return "to " + clause.removeprefix("to ")
    head = text[supertype.start : supertype.end].split()[0]
    omits_article = (
        _DETERMINER.match(clause)
        or _is_plural(head)
        or head.endswith("ing")
        or word_statistics.is_countable(head.lower()) is False
    )
    clause = clause[0].lower() + clause[1:] if _DETERMINER.match(clause) else clause
    return clause if omits_article else _add_indefinite_article(clause)


def _build_noun_phrase(noun: str, synset: Synset, word_statistics: WordStatistics) -> str:
    """Return `noun` with the article, if any, that it takes in the sense `synset`."""
    is_calendar_name = noun[0].isupper() and synset.category == "noun.time"
    is_proper_noun = any(synset.iter_pointers(Relation.INSTANCE_OF)) or is_calendar_name
    if is_proper_noun or _is_plural(noun):
        return f"the {noun}" if re.search("^United|(Sea|Ocean|Republic|East|Union|River)$", noun) else noun
    head = noun.partition(" of ")[0].split()[-1].lower()
    is_countable = word_statistics.is_countable(head)
    has_indefinite_gloss = bool(re.match("an? ", synset.definition, re.IGNORECASE))
    if is_countable is None:
        is_concrete = not (_ABSTRACT_SUFFIX.search(head) or synset.category in _MASS_NOUN_CATEGORIES)
        is_countable = is_concrete or (has_indefinite_gloss and synset.category != "noun.substance")
    return _add_indefinite_article(noun) if is_countable or synset.category in _COUNT_NOUN_CATEGORIES else noun


def _is_plural(noun: str) -> bool:
    return noun.islower() and bool(_PLURAL_NOUN.search(noun))


def _add_indefinite_article(text: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(text) else 'a'} {text}"
