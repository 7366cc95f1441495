from tests.bench.core import accuracy, chats, claims, speed
from tests.bench.measure import run

run(
    speed.same_replies,
    speed.start_up,
    speed.round_trip,
    speed.flatness,
    speed.receipt_checking,
    accuracy.recommendations,
    accuracy.recommendations_from_descriptions,
    accuracy.repeats,
    chats.chats,
    chats.runner_output,
    claims.claims,
    claims.hook_cost,
)
