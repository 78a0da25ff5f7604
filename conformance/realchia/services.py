"""Runs Chia's simulator node or one of its wallets in the foreground, with no daemon.

    services.py node
    services.py wallet NODE_ROOT RPC_PORT

Each makes its own CHIA_ROOT and CHIA_KEYS_ROOT. A wallet needs the node's root to have been made.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from chia.cmds.init_funcs import chia_init
from chia.cmds.sim_funcs import create_chia_directory
from chia.consensus.default_constants import DEFAULT_CONSTANTS
from chia.util.chia_logging import initialize_logging
from chia.util.config import load_config, save_config
from chia.util.keychain import Keychain, bytes_to_mnemonic
from chia.wallet.start_wallet import create_wallet_service

CONFIG = "config.yaml"
# Under this name the client applies every mainnet rule, and still treats the coins as play money.
NETWORK_NAME = "simulator-mainnet"


def make_key(root: Path) -> tuple[Keychain, int]:
    """The key follows from the root's name, so that every run farms with the same plots."""
    keychain = Keychain()
    key = keychain.add_key(bytes_to_mnemonic(root.name.encode().ljust(32)))
    return keychain, key.get_g1().get_fingerprint()


def rename_network(config: dict[str, Any]) -> None:
    """Make every service select the simulator's network as NETWORK_NAME."""
    sections = [config, *(section for section in config.values() if isinstance(section, dict))]
    for section in sections:
        if "selected_network" in section:
            section["selected_network"] = NETWORK_NAME
        for table in section.get("network_overrides", {}).values():
            table[NETWORK_NAME] = table["simulator0"]


async def run_node(root: Path) -> None:
    # These take seconds to import, and a wallet has no use for them.
    from chia.simulator.block_tools import BlockTools, test_constants
    from chia.simulator.start_simulator import PLOT_SIZE, PLOTS, create_full_node_simulator_service

    keychain, fingerprint = make_key(root)
    config = create_chia_directory(root, fingerprint, None, "plots", False, False)
    rename_network(config)
    config["logging"].update(log_level="ERROR", log_stdout=True)
    config["wallet"]["connect_to_unknown_peers"] = False
    config["simulator"]["use_current_time"] = True
    # This also bounds a bundle's validation by the wall clock. At the default, a busy machine
    # refuses a valid bundle after 0.1 s, and a client pushes it again only at the next block.
    config["full_node"]["block_creation_timeout"] = 120.0
    save_config(root, CONFIG, config)
    print("made the root", file=sys.stderr, flush=True)

    tools = BlockTools(
        test_constants, root, automated_testing=False, plot_dir="plots", keychain=keychain
    )
    await tools.setup_keys(fingerprint=fingerprint)
    await tools.setup_plots(
        num_og_plots=PLOTS,
        num_pool_plots=0,
        num_non_keychain_plots=0,
        plot_size=PLOT_SIZE,
        num_v2_plots=0,
    )
    # For a reorg the simulator asks for overflow blocks only, and the search for one has no
    # bound. Ordinary blocks make the same fork.
    make_blocks = tools.get_consecutive_blocks
    tools.get_consecutive_blocks = lambda *args, **options: make_blocks(
        *args, **{**options, "force_overflow": False}
    )
    initialize_logging("full_node", config["logging"], root)
    service = await create_full_node_simulator_service(root, config, tools, connect_to_daemon=False)
    await service.run()


async def run_wallet(root: Path, node_root: Path, rpc_port: int) -> None:
    keychain, _ = make_key(root)
    # The node's private authority lets this root reach the node's RPC, as on a player's computer.
    # The certificates that peers see are the wallet's own, or the node would evict its twin.
    shutil.copytree(node_root / "config/ssl/ca", root / "config/ssl/ca")
    chia_init(root)
    config = load_config(node_root, CONFIG)
    config["wallet"]["rpc_port"] = rpc_port
    save_config(root, CONFIG, config)
    initialize_logging("wallet", config["logging"], root)
    await create_wallet_service(root, config, DEFAULT_CONSTANTS, keychain, False).run()


if __name__ == "__main__":
    sys.stdout = sys.stderr
    own_root = Path(os.environ["CHIA_ROOT"])
    match sys.argv[1:]:
        case ["node"]:
            asyncio.run(run_node(own_root))
        case ["wallet", node_root, rpc_port]:
            asyncio.run(run_wallet(own_root, Path(node_root), int(rpc_port)))
        case _:
            sys.exit(__doc__)
