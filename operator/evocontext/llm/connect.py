"""From a provider to a model that can be asked."""

from evocontext.llm.model import LanguageModel
from evocontext.llm.providers import Provider


def connect(provider: Provider | None) -> LanguageModel | None:
    if provider is None:
        return None
    # The openai package takes half a second to import, which a study without a model need not pay.
    from evocontext.llm.client import OpenAIModel

    return OpenAIModel(provider)
