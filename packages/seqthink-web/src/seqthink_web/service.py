"""Puts the server together."""

from seqthink_common.cli.settings import Settings
from seqthink_common.server.service import Service
from seqthink_web.net.client import Client
from seqthink_web.net.guard import Guard
from seqthink_web.pages.resources import Resources
from seqthink_web.search.searcher import Searcher
from seqthink_web.settings import ALLOWED_HOSTS, CACHE_SECONDS, USER_AGENT
from seqthink_web.tools.fetch import fetch
from seqthink_web.tools.read_webpage import read_webpage
from seqthink_web.tools.web_search import web_search


def build_service(settings: Settings) -> Service:
    client = Client(Guard(settings[ALLOWED_HOSTS]), settings[USER_AGENT])
    resources = Resources(client, settings[CACHE_SECONDS])
    tools = [web_search(Searcher(client, settings)), read_webpage(resources), fetch(resources)]
    return Service(tools=tools, close=resources.close)
