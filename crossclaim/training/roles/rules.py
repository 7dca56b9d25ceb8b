"""Rules that label a definition's roles from its syntactic parse. docs/definitions.md states the conventions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_DETERMINER = re.compile(
    r"(?:(?:an?|the) )?((?:any|one|either|each) of (?:(?:the|a group of|a \w+ of|several|various|numerous|"
    r"many|two|three|four|certain) )*|(?:kind|type|sort|form|variety) of |"
    r"(?:\w+ )?(?:terms?|names?|euphemism|word) for |any )"
)
_ARTICLES = ("a", "an", "the")
_FILLER_TOKENS = (*_ARTICLES, "and", "or", ",", ";", ":", "-")
"""Articles, conjunctions and punctuation, which have no role at the end of a segment."""
_HEDGES = ("usually", "especially", "often", "typically", "sometimes", "particularly", "esp")
_POSSESSION_WORDS = (
    "having",
    "consisting",
    "containing",
    "characterized",
    "marked",
    "comprising",
    "including",
    "bearing",
    "lacking",
)
_PURPOSE_WORDS = ("used", "designed", "intended", "cultivated", "suitable")
_LOCATION_PREPOSITIONS = ("of", "in", "from", "on", "at", "into", "throughout", "near", "along", "off")
_TIME_WORDS = ("during", "since", "when", "while", "after", "before", "until")


@dataclass(frozen=True)
class ParsedToken:
    """A token with its Penn tag, its dependency label, and whether its head comes after it."""

    text: str
    tag: str
    dependency: str
    precedes_head: bool

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN") or self.text in ("someone", "something", "anything", "one", "anyone")


def split_clauses(words: Sequence[str]) -> list[list[int]]:
    """Return the word indexes of each clause between semicolons or colons, excluding words in parentheses."""
    clauses: list[list[int]] = [[]]
    for index, depth in enumerate(_compute_parenthesis_depths(words)):
        if not depth and words[index] in (";", ":"):
            clauses.append([])
        elif not depth:
            clauses[-1].append(index)
    return [clause for clause in clauses if clause]


def label_roles(
    words: Sequence[str], pos: str, parses: Sequence[list[ParsedToken]], is_location: Callable[[str], bool]
) -> str:
    """Return a role letter for each of `words`, given one of `parses` for each clause from `split_clauses`."""
    letters = ["O"] * len(words)
    for clause_index, (word_indices, parse) in enumerate(zip(split_clauses(words), parses, strict=True)):
        clause_letters = (
            _label_verb_clause(parse) if pos == "v" else _label_noun_clause(parse, clause_index > 0, is_location)
        )
        for index, letter in zip(word_indices, clause_letters, strict=True):
            letters[index] = letter
    depths = _compute_parenthesis_depths(words)
    for index, word in enumerate(words):
        if word == "(" and depths[index] == 1 and index:
            stop = next((end for end in range(index, len(words)) if not depths[end]), len(words))
            date_match = stop - index < 7 and re.search(r"\b\d{3,4}\b(?! feet)", " ".join(words[index:stop]))
            letters[index:stop] = ("T" if date_match else "A") * (stop - index)
    for index in reversed(range(len(words))):
        if words[index] in _FILLER_TOKENS and letters[index : index + 2] != [letters[index]] * 2:
            letters[index] = "O"
    return "".join(letters)


def _compute_parenthesis_depths(words: Sequence[str]) -> list[int]:
    depths, depth = [], 0
    for word in words:
        depth += word == "("
        depths.append(depth)
        depth = max(depth - (word == ")"), 0)
    return depths


def _label_verb_clause(parse: list[ParsedToken]) -> list[str]:
    if parse[0].text in ("of", "as", "said", *_HEDGES):
        return ["A"] * len(parse)
    if parse[0].text in ("used", "in", "always", "this", "the", "a"):
        return ["F"] * len(parse)
    letters: list[str] = []
    for index, token in enumerate(parse):
        lookahead = " ".join(other.text for other in parse[index : index + 4])
        last_role = letters[-1] if letters else "O"
        is_coordinated = index > 0 and parse[index - 1].text in ("and", "or", ",") and last_role in "SQ"
        is_after_to = any(other.text == "to" for other in parse[:index])
        if last_role == "O":
            is_adverb = token.text.endswith("ly") and token.tag == "RB"
            letters.append("O" if token.text == "to" else "Q" if is_adverb else "S")
        elif lookahead.startswith(("in order to", "so as to", "so that", "for the purpose", "with the inten")):
            letters.append("P")
        elif token.text in _HEDGES or (lookahead.startswith(("as ", "of ")) and parse[index - 1].text == ","):
            letters.append("A")
        elif token.tag == "RP" and last_role in "SQ":
            letters.append("R" if last_role == "Q" and not is_after_to else last_role)
        elif is_coordinated and token.tag in ("VB", "VBP") and not is_after_to:
            letters.append("S")
        elif last_role == "S":
            letters.append("S" if token.text in ("and", "or", ",") else "Q")
        else:
            letters.append("Q" if last_role == "R" else "S" if "S" not in letters else last_role)
    return letters


def _label_noun_clause(
    parse: list[ParsedToken], is_later_clause: bool, is_location: Callable[[str], bool]
) -> list[str]:
    determiner_match = _DETERMINER.match(" ".join(token.text for token in parse))
    prefix_length = len(determiner_match[0].split()) if determiner_match else 0
    determiner_length = len(determiner_match[1].split()) if determiner_match else 0
    letters = ["O"] * (prefix_length - determiner_length) + ["D"] * determiner_length
    if is_later_clause and (comment_role := _classify_comment_clause(parse, is_location)):
        return [comment_role] * len(parse)
    if not is_later_clause and parse[0].tag == "VBG" and (len(parse) == 1 or not parse[0].precedes_head):
        return ["S"] + ["Q"] * (len(parse) - 1)
    head_end = _find_head_end(parse, prefix_length)
    for index in range(prefix_length, head_end):
        token, next_word = parse[index], parse[index + 1].text if index + 1 < head_end else None
        is_coordinated = (
            next_word in ("or", "and", ",") and token.is_noun and token.tag[:3] != "NNP" and not token.precedes_head
        )
        if next_word is None or is_coordinated:
            letters.append("S")
        elif token.text in _FILLER_TOKENS:
            letters.append(letters[-1] if letters and token.text not in _ARTICLES else "O")
        else:
            letters.append("M" if token.tag.startswith("RB") else "Q")
    role = "S"
    for index in range(head_end, len(parse)):
        role = _find_starting_role(parse, index, role, is_location) or role
        letters.append(role)
    return letters


def _classify_comment_clause(parse: list[ParsedToken], is_location: Callable[[str], bool]) -> str | None:
    """Return the role letter of a later clause that comments on the definition, or None if it is a new definition."""
    words = [token.text for token in parse]
    if set(words[:2]) & set(_PURPOSE_WORDS) or words[:2] == ["grown", "for"]:
        return "P"
    if words[0] in ("widespread", "native", "cosmopolitan", "pantropical", "worldwide", "found"):
        return "G"
    phrase_start = 1 if words[0] in _LOCATION_PREPOSITIONS else 0
    if _starts_location_phrase(parse, phrase_start, is_location) and parse[-1].tag[:3] == "NNP":
        return "G"
    if words[0] in _HEDGES and not (len(parse) > 1 and parse[1].tag.startswith("VB")):
        return "A"
    head_end = _find_head_end(parse, 0)
    finite_verb_index = next(
        (index for index, token in enumerate(parse) if token.tag in ("VBZ", "VBD", "VBP", "MD")), None
    )
    is_assertion = finite_verb_index is not None and not any(
        token.tag[0] == "W" or token.text == "that" for token in parse[:finite_verb_index]
    )
    starts_noun_phrase = parse[0].tag[:2] in ("DT", "JJ", "NN", "CD") and parse[head_end - 1].is_noun
    return "F" if is_assertion or not starts_noun_phrase else None


def _find_head_end(parse: list[ParsedToken], start: int) -> int:
    """Return the index after the premodifiers and the head of the noun phrase that begins at `start`."""
    for index in range(start + 1, len(parse)):
        token, previous_token = parse[index], parse[index - 1]
        ends_head = token.tag in ("IN", "TO", "WDT", "WP", "WP$", "WRB") or token.text == "that"
        if ends_head and not (token.text == "to" and previous_token.tag[:2] == "JJ" and previous_token.precedes_head):
            return index - (previous_token.text == ",")
        if (
            previous_token.is_noun
            and not previous_token.precedes_head
            and not token.is_noun
            and token.text not in ("and", "or", ",")
        ):
            return index
        if previous_token.is_noun and (
            token.text in _POSSESSION_WORDS + _PURPOSE_WORDS or (token.tag[:2] == "VB" and not token.precedes_head)
        ):
            return index
    return len(parse)


def _find_starting_role(
    parse: list[ParsedToken], index: int, current_role: str, is_location: Callable[[str], bool]
) -> str | None:
    """Return the role letter that starts at `parse[index]`, after the head, or None if `current_role` continues."""
    token, previous_token, next_tokens = parse[index], parse[index - 1], parse[index + 1 :]
    lookahead = " ".join(other.text for other in parse[index : index + 4])
    follows_noun = previous_token.is_noun or previous_token.text == "," or previous_token.tag == "CD"
    is_hedge = token.text in _HEDGES and current_role not in "S" and (follows_noun or previous_token.text == "and")
    if is_hedge or lookahead.startswith("such as"):
        return "A"
    if current_role in "PA":
        return None
    is_purpose = token.text in _PURPOSE_WORDS and (
        follows_noun or previous_token.text == "and" or previous_token.tag == "RB"
    )
    if is_purpose or lookahead.startswith(("in order to", "so as to", "so that", "that is used", "grown for")):
        return "P"
    precedes_gerund = bool(next_tokens) and next_tokens[0].tag == "VBG"
    if token.text == "for" and current_role in "SQG" and (current_role == "S" or precedes_gerund):
        return "P"
    is_possession = token.text in _POSSESSION_WORDS and follows_noun and current_role != "E"
    if is_possession or (token.text == "with" and current_role in "SG"):
        return "Q"
    is_locative = token.text in _LOCATION_PREPOSITIONS and _starts_location_phrase(parse, index + 1, is_location)
    is_origin = is_locative and (current_role == "S" or (current_role == "Q" and token.text != "of"))
    if is_origin or lookahead.startswith("native to"):
        return "G"
    if is_locative and current_role in "ET" and token.text != "of":
        return "L"
    date_match = token.text in ("in", "of", "from") and re.match(r"\w+ (the )?(\d{3,4}s?|\d+th cen)", lookahead)
    if (date_match or token.text in _TIME_WORDS) and current_role in "SELG":
        return "T"
    is_relative = token.tag in ("WDT", "WP", "WP$") or (token.text in ("where", "that") and token.dependency != "mark")
    is_fronted_relative = token.tag == "IN" and bool(next_tokens) and next_tokens[0].text in ("which", "whom")
    verb = next_tokens[0] if token.tag == "RB" and next_tokens else token
    is_participle = (
        verb.tag in ("VBN", "VBG", "VBD") and follows_noun and (current_role == "S" or not verb.precedes_head)
    )
    is_in_description = (
        any(other.text in (*_POSSESSION_WORDS, "with") for other in parse[:index]) and current_role == "Q"
    )
    if current_role in "SQG" and (is_relative or is_fronted_relative or (is_participle and not is_in_description)):
        return "E"
    return "Q" if current_role == "S" else None


def _starts_location_phrase(parse: list[ParsedToken], start: int, is_location: Callable[[str], bool]) -> bool:
    """Return whether a location name follows within six tokens of `start`, preceded only by modifiers."""
    for index in range(start, min(start + 6, len(parse))):
        if parse[index].text[0].isupper():
            return any(
                is_location(" ".join(token.text for token in parse[index:stop]))
                for stop in (index + 1, index + 2, index + 3)
            )
        if parse[index].tag[:2] not in ("DT", "JJ", "CC", "RB") and not parse[index].precedes_head:
            break
    return False
