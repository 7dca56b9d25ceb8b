"""GraphQL queries and mutations for the dictionary."""

from asyncio import to_thread

import strawberry

from crossclaim.api.definitions.justification_types import DefinitionPath, Justification
from crossclaim.api.definitions.synset_types import Addition, GlossaryEntry, Synset
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.pagination import Connection, Page
from crossclaim.domain.inputs import Glossary, JustifyRequest, WordPair, validate_record


@strawberry.type
class DictionaryQuery:
    @strawberry.field(
        description="Finds definition paths from `text` to `hypothesis`, without running the verdict model."
    )
    async def justify(self, info: Info, text: str, hypothesis: str) -> Justification:
        info.context.add_cost(MODEL_CALL_COST)
        request = validate_record(JustifyRequest, {"text": text, "hypothesis": hypothesis})
        justification = await info.context.run_steps(info.context.services.checker.justify_pair_in_steps(request))
        return Justification.from_domain(justification)

    @strawberry.field(
        description="Definition paths from `source` to `target`, best first. If there are none, the response's "
        "`extensions.notes` gives the reason."
    )
    async def definition_paths(self, info: Info, source: str, target: str) -> list[DefinitionPath]:
        info.context.add_cost(MODEL_CALL_COST // 10)
        services = info.context.services
        word_pair = validate_record(WordPair, {"source": source, "target": target})
        result = await services.run_on_model_thread(lambda: services.checker.dictionary.find_word_paths(word_pair))
        info.context.notes += filter(None, [result.reason])
        return [DefinitionPath.from_domain(path) for path in result.paths]

    @strawberry.field(
        description="The senses of `word`, most frequent first, or all synsets if it is omitted. Loads the dictionary "
        "if necessary."
    )
    async def synsets(
        self, info: Info, word: str | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Synset]:
        services, page = info.context.services, Page.from_arguments(first, after)
        await services.dictionary_loader.wait_until_loaded()
        if word is None:
            ids = await to_thread(services.dictionary.list_synset_ids, page.after_key, page.limit)
        else:
            ids = list(page.slice_ranked_ids(await to_thread(services.dictionary.list_sense_ids, word)))
        return page.build_connection(ids, await Synset.load_by_ids(info, ids[: page.size]))

    @strawberry.field
    async def synset(self, info: Info, id: strawberry.ID) -> Synset | None:
        return (await Synset.load_by_ids(info, [id]))[0]

    @strawberry.field(description="The glossaries and wordnets that have been added.")
    async def additions(self, info: Info) -> list[Addition]:
        additions = await to_thread(info.context.services.dictionary.list_additions)
        return [Addition(**vars(addition)) for addition in additions]


@strawberry.type
class DictionaryMutation:
    @strawberry.mutation(
        description="Starts loading the definition graph into Neo4j. Returns the progress, from 0 to 1."
    )
    async def load_dictionary(self, info: Info) -> float:
        return await to_thread(info.context.services.dictionary_loader.start_loading)

    @strawberry.mutation
    async def add_glossary(
        self, info: Info, name: str, entries: list[GlossaryEntry], replace: bool = False
    ) -> Addition:
        services = info.context.services
        glossary = validate_record(Glossary, {"name": name, "entries": list(map(vars, entries))})
        addition = await services.run_on_model_thread(
            lambda: services.additions.add_glossary(glossary, replace=replace)
        )
        return Addition(**vars(addition))

    @strawberry.mutation(description="Adds a wordnet. `content` is the text of an Open Multilingual Wordnet tab file.")
    async def add_wordnet(self, info: Info, content: str) -> Addition:
        services = info.context.services
        addition = await services.run_on_model_thread(lambda: services.additions.add_wordnet(content))
        return Addition(**vars(addition))

    @strawberry.mutation
    async def remove_glossary(self, info: Info, name: str) -> bool:
        return await _remove_addition(info, "glossary", name)

    @strawberry.mutation
    async def remove_wordnet(self, info: Info, language: str) -> bool:
        return await _remove_addition(info, "wordnet", language)


async def _remove_addition(info: Info, kind: str, name: str) -> bool:
    services = info.context.services
    await services.run_on_model_thread(lambda: services.additions.remove_addition(kind, name))
    return True
