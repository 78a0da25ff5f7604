"""A whole bot: it challenges a player, plays one hand of each game, and cashes out.

python3 examples/bot.py OPPONENT playd stdio --data DIR --hub HUB --alias NAME
"""

import json
import sys
from subprocess import PIPE, Popen
from typing import Any

GAMES = ["calpoker", "spacepoker", "krunk"]
Json = dict[str, Any]


def choose(table: Json) -> Json:
    legal = [action["name"] for action in table["actions"]]
    if table["game"] == "calpoker":
        return {"name": "give", "value": " ".join(table["view"]["mine"]["dealt"][:4])}
    if table["game"] == "spacepoker":
        return {"name": "check" if "check" in legal else "call"}
    return {"name": legal[0], "value": "crane"}


def next_action(seen: dict[tuple[str, str], Json], opponent: str) -> Json | None:
    dashboard, table, between = (seen.get((k, "")) for k in ("dashboard", "table", "between"))
    if choice := next((name for kind, name in seen if kind == "choice"), None):
        return {"do": "answer", "choice": choice, "option": "no"}  # we choose the games
    if not dashboard:
        free = not seen["hub", ""].get("busy") and all(kind != "challenge" for kind, _ in seen)
        for (kind, name), player in seen.items():
            if free and kind == "player" and player["alias"] == opponent:
                challenge = {"player": name, "terms": {"my_buy_in": "100000"}}
                return None if "obstacle" in player else {"do": "send_challenge", **challenge}
    elif table and table["table"]["asked"]:
        return {"do": "play", "state": table["state"], **choose(table["table"])}
    elif between and dashboard["hands"] >= len(GAMES):
        return {"do": "press", "session": dashboard["session"], "button": "cash_out"}
    elif between and "ours" not in between:
        terms = {"game": GAMES[dashboard["hands"]], "stake": "1000"}
        return {"do": "propose", "state": between["state"], "terms": terms}
    return None


def main(opponent: str, playd: Popen[str]) -> None:
    seen: dict[tuple[str, str], Json] = {}
    waiting = False  # for the answer to our last action
    for line in map(json.loads, playd.stdout or []):
        for patch in line.get("patches", []):
            seen[key := (patch["kind"], patch.get("id", ""))] = patch.get("object")
            if patch["op"] == "remove":
                del seen[key]
        if line["type"] == "error" and not line.get("stale"):
            sys.exit(line["cause"])
        if receipt := seen.get(("dashboard", ""), {}).get("receipt"):
            print(json.dumps(receipt))
            playd.communicate()  # it stays until the money is home
            return
        waiting = waiting and "patches" in line
        if not waiting and (action := next_action(seen, opponent)):
            print(json.dumps(action), file=playd.stdin, flush=True)
            waiting = True


if __name__ == "__main__":
    main(sys.argv[1], Popen(sys.argv[2:], stdin=PIPE, stdout=PIPE, text=True))
