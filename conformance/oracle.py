"""Answer questions about programs and bundles with Chia's own chia_rs, one JSON line each.

The only argument is a recorded get_constants call.
"""

import json
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

from chia_rs import (
    ELIGIBLE_FOR_DEDUP,
    MEMPOOL_MODE,
    CoinRecord,
    ConsensusConstants,
    Program,
    SpendBundle,
    check_time_locks,
    get_flags_for_height_and_constants,
    run_chia_program,
    validate_clvm_and_signature,
)

Json = dict[str, Any]

# Mempool mode, with the soft forks in force on mainnet from height 8,655,000.
FLAGS = 0x30A0257
SIGNATURE_OPCODES = {
    "PARENT": 43,
    "PUZZLE": 44,
    "AMOUNT": 45,
    "PUZZLE_AMOUNT": 46,
    "PARENT_AMOUNT": 47,
    "PARENT_PUZZLE": 48,
}


def from_hex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def for_network(constants: Json, agg_sig_data: str) -> ConsensusConstants:
    suffixes = {
        f"AGG_SIG_{kind}_ADDITIONAL_DATA": "0x"
        + sha256(from_hex(agg_sig_data) + bytes([opcode])).hexdigest()
        for kind, opcode in SIGNATURE_OPCODES.items()
    }
    return ConsensusConstants.from_json_dict(
        constants | suffixes | {"AGG_SIG_ME_ADDITIONAL_DATA": agg_sig_data}
    )


def run(question: Json) -> Json:
    program, env = from_hex(question["program"]), from_hex(question["env"])
    cost, result = run_chia_program(program, env, question["max_cost"], FLAGS)
    return {"cost": cost, "result": bytes(Program.to(result)).hex()}


def select_flags(question: Json, constants: ConsensusConstants) -> int:
    """Return FLAGS, or with "fork" the flags of a mempool just "before" or "after" the 3.0 fork."""
    if "fork" not in question:
        return FLAGS
    tx_height = constants.HARD_FORK2_HEIGHT + {"before": -1, "after": 0}[question["fork"]]
    return get_flags_for_height_and_constants(tx_height, constants) | MEMPOOL_MODE


def validate(question: Json, constants: Json) -> Json:
    bundle = SpendBundle.from_json_dict(question["bundle"])
    network = for_network(constants, question["agg_sig_data"])
    flags = select_flags(question, network)
    conditions = validate_clvm_and_signature(bundle, question["max_cost"], network, flags)[0]
    if chain := question.get("chain"):
        records = {r.name: r for r in map(CoinRecord.from_json_dict, chain["records"])}
        if code := check_time_locks(records, conditions, chain["height"], chain["time"], False):
            return {"refusal": f"time lock error {code}"}
    return {
        "id": bundle.name().hex(),
        "flags": flags,
        "cost": conditions.cost,
        "fee": conditions.removal_amount - conditions.addition_amount,
        "dedup": [bool(spend.flags & ELIGIBLE_FOR_DEDUP) for spend in conditions.spends],
    }


def main(constants_call: Path) -> None:
    constants = json.loads(constants_call.read_text())["response"]["constants"]
    for line in sys.stdin:
        question = json.loads(line)
        try:
            answer = validate(question, constants) if "bundle" in question else run(question)
        except ValueError as error:
            answer = {"refusal": repr(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
