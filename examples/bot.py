"""A complete bot: it challenges a player, plays one hand of each game, and cashes out.

python3 examples/bot.py OPPONENT playd stdio --data DIR --hub HUB --alias NAME
"""

import json
import sys
from subprocess import PIPE, Popen
from typing import Any

GAMES = ["calpoker", "spacepoker", "krunk"]
# The kinds of object that choose_action reads. playd adds them to any --watch in its arguments.
WATCHED_KINDS = "hub,player,challenge,choice,dashboard,table,between"
Json = dict[str, Any]


def choose_move(table: Json) -> Json:
    legal_moves = [action["name"] for action in table["actions"]]
    if table["game"] == "calpoker":
        return {"name": "give", "value": " ".join(table["view"]["mine"]["dealt"][:4])}
    if table["game"] == "spacepoker":
        return {"name": "check" if "check" in legal_moves else "call"}
    return {"name": legal_moves[0], "value": "crane"}


def choose_action(objects: dict[tuple[str, str], Json], opponent: str) -> Json | None:
    dashboard, table, between = (objects.get((k, "")) for k in ("dashboard", "table", "between"))
    if choice := next((name for kind, name in objects if kind == "choice"), None):
        return {"do": "answer", "choice": choice, "option": "no"}  # we choose the games
    if not dashboard:
        can_challenge = not objects["hub", ""].get("busy") and all(
            kind != "challenge" for kind, _ in objects
        )
        for (kind, name), player in objects.items():
            if can_challenge and kind == "player" and player["alias"] == opponent:
                challenge = {"player": name, "terms": {"my_buy_in": "100000"}}
                return None if "obstacle" in player else {"do": "send_challenge", **challenge}
    elif table and table["table"]["asked"]:
        return {"do": "play", "state": table["state"], **choose_move(table["table"])}
    elif between and dashboard["hands"] >= len(GAMES):
        return {"do": "press", "session": dashboard["session"], "button": "cash_out"}
    elif between and "ours" not in between:
        terms = {"game": GAMES[dashboard["hands"]], "stake": "1000"}
        return {"do": "propose", "state": between["state"], "terms": terms}
    return None


def main(opponent: str, playd: Popen[str]) -> None:
    objects: dict[tuple[str, str], Json] = {}
    awaiting_reply = False  # to the last action
    for line in map(json.loads, playd.stdout or []):
        for patch in line.get("patches", []):
            objects[key := (patch["kind"], patch.get("id", ""))] = patch.get("object")
            if patch["op"] == "remove":
                del objects[key]
        if line["type"] == "error" and not line.get("stale"):
            sys.exit(line["cause"])
        if receipt := objects.get(("dashboard", ""), {}).get("receipt"):
            print(json.dumps(receipt))
            playd.communicate()  # playd exits once the payout has confirmed
            return
        awaiting_reply = awaiting_reply and "patches" in line
        if not awaiting_reply and (action := choose_action(objects, opponent)):
            print(json.dumps(action), file=playd.stdin, flush=True)
            awaiting_reply = True


if __name__ == "__main__":
    command = [*sys.argv[2:], "--watch", WATCHED_KINDS]
    main(sys.argv[1], Popen(command, stdin=PIPE, stdout=PIPE, text=True))
