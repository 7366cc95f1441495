"""The search providers, each in a file of its own."""

from seqthink_web.search.provider import Provider
from seqthink_web.search.providers.brave import Brave
from seqthink_web.search.providers.exa import Exa
from seqthink_web.search.providers.google import Google
from seqthink_web.search.providers.searxng import Searxng
from seqthink_web.search.providers.tavily import Tavily

PROVIDERS: tuple[type[Provider], ...] = (Brave, Exa, Tavily, Searxng, Google)
"""In the order in which they are asked. Google is last, because its service ends on 2027-01-01."""
