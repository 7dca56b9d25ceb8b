"""Synthetic news texts with realistic disagreements."""

from crossclaim.domain.discourse.parsed_document import ParsedDocument

CRASH_TEXTS = [
    "Two buses collided near Velden on Monday. At least 44 people were killed, police said. However, the health "
    "minister, Oda Brenn, insisted that only 19 bodies had been recovered.",
    "La ministra de Salud, Oda Brenn, informó de que 31 personas murieron en el choque de dos autobuses en Velden.",
]
LEAK_TEXTS = [
    "A fire broke out at the Korsund chemical plant on Monday. There was no leak of chlorine, the operator said.",
    "The operator of the Korsund chemical plant admitted on Tuesday that chlorine had leaked during the fire.",
]
LANDSLIDE_TEXT_BY_DATE = {
    "2021-05-03": "A landslide hit the village of Maruk on Monday, killing at least two people.",
    "2021-05-04": "Seven people died in the landslide at Maruk, officials said.",
    "2021-05-05": "The death toll from the Maruk landslide rose to 18 on Wednesday, officials said.",
}
SAME_SPEAKER_TEXTS = [
    '"We have treated 60 people for burns," said Dr Ilse Varga of the Maruk clinic.',
    "Ilse Varga, a doctor in Maruk, said that 60 people had been treated for burns.",
    "Some 60 people were treated for burns, Dr Ilse Varga told reporters.",
]


def parse_documents(models, *records):
    """Return parsed documents with the IDs "r0", "r1" and so on, in English by default.

    Each of `records` is a text, or a pair of a text and a dict of the document's other fields.
    """
    pairs = [(record, {}) if isinstance(record, str) else record for record in records]
    return [
        ParsedDocument(f"r{index}", models.analyze_text(text), **{"language": "en", **fields})
        for index, (text, fields) in enumerate(pairs)
    ]
