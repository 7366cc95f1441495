"""Short ways to talk to core in a test."""

import contextlib
import itertools
import sqlite3

_fresh = itertools.count()


class Chat:
    def __init__(self, server):
        self.server = server

    def think(self, thought=None, number=None, **fields):
        """Without a text, one that resembles no other."""
        text = thought or f"Point {next(_fresh)}"
        return self.server.call("sequentialthinking", thought=text, thoughtNumber=number, **fields).data

    def stop(self, thought=None, **fields):
        return self.think(thought, nextThoughtNeeded=False, **fields)

    def plan(self, thought, **fields):
        return self.server.call("sequentialthinking_tools", thought=thought, **fields).data

    def history(self, **fields):
        return self.server.call("get_thinking_history", **fields).data

    def texts(self, **fields):
        return [step["thought"] for step in self.history(**fields)["thoughts"]]

    def resume(self, **fields):
        return self.server.call("resume_thinking", **fields).text

    def search(self, query, **fields):
        return self.server.call("search_thoughts", query=query, **fields).data["hits"]

    def summarize(self, start, end, summary="So far", **fields):
        return self.server.call("summarize_history", startIndex=start, endIndex=end, summary=summary, **fields).data

    def clear(self, **fields):
        return self.server.call("clear_thought_history", **fields).data


def warnings(reply):
    return {warning["kind"]: warning["message"] for warning in reply.get("warnings", [])}


def section(brief, title):
    """The text under a heading; empty when there is no such heading."""
    return brief.partition(f"\n## {title}")[2].partition("\n## ")[0]


def store_of(home):
    return home / "seqthink" / "data" / "thoughts.db"


def execute_sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def tell_a_story(chat, name="story"):
    """A session with one of everything."""
    steps = [
        {"thought": "Why is checkout slow? It began on Monday.", "assumptions": ["The database is the bottleneck"]},
        {"thought": "Three ways to speed up queries", "options": ["Add an index", "Cache in Redis", "Shard"]},
        {"thought": "An index is cheap", "branchId": "index", "branchFromThought": 2, "score": 8},
        {"thought": "Redis needs upkeep", "branchId": "redis", "branchFromThought": 2, "score": 5.5},
        {"thought": "It is the least work", "thoughtType": "selection", "selectedOption": "Add an index"},
        {"thought": "Profiled a request", "refutes": ["A1"], "evidence": "Queries take 4 ms of 900"},
        {"thought": "Tax lookups look serial", "assumptions": ["Tax calls run one by one", "The API takes batches"]},
        {"thought": "Timed them", "confirms": ["A2"], "evidence": 'ev_000000000000 "none"'},
        {"thought": "Timed them properly", "revisesThought": 8, "confirms": ["A2"]},
        {"thought": "Try batching", "branchId": "batch", "branchFromThought": 9, "dependsOn": ["A2", "7"]},
        {"thought": "We'll go with batching the tax calls.", "mergeBranches": ["batch"], "remainingSteps": ["Ship it"]},
    ]
    for step in steps:
        chat.think(**step, sessionId=name)
    chat.summarize(3, 4, "Weighed two of them", sessionId=name)
