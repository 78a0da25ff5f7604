// A wallet made of WalletConnect's own client, which answers as Chia's GUI or as Sage does. Its
// money comes from a practice chain's faucet.
//
//   node wallet.js gui|sage-0.13.1|sage-0.14 RELAY PROJECT_ID CHAIN_RPC ADDRESS
//
// It prints the address of a control port, to which a test posts commands.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { SignClient } from "@walletconnect/sign-client";

const [make, relayUrl, projectId, chain, address] = process.argv.slice(2);
const balance = 2n ** 53n + 1n;
const asked = [];
// What the wallet's user has set. `paymentError` replaces the answer to a payment.
const state = {
  declining: false,
  paymentError: null,
  watchOnly: false,
  decliningAll: false,
};
let declinedPayment;

async function sendMoney({ address, amount }) {
  const body = `{"address":"${address}","amount":${BigInt(amount)}}`;
  const { success, error } = await (await fetch(`${chain}/faucet`, { method: "POST", body })).json();
  if (!success) throw { code: -32603, message: error };
}

async function pay(params, result) {
  if (state.paymentError || state.declining) declinedPayment = params;
  if (state.paymentError) throw state.paymentError;
  if (state.declining) return wallet.decline();
  await sendMoney(params);
  return result;
}

function throwRejection(code) {
  throw { code, message: "User rejected the request" };
}

// Sage has no name but "unknown" for a simulator's network.
const sage = { name: "Sage Wallet", chainId: "chia:unknown" };
const sageMethods = {
  chia_getAddress: () => ({ address }),
  chip0002_getAssetBalance: () => ({ confirmed: `${balance}`, spendable: state.watchOnly ? "0" : `${balance}` }),
  chia_send: (params) => pay(params, {}),
};
const makes = {
  gui: {
    name: "Chia Blockchain",
    chainId: "chia:testnet",
    decline: () => throwRejection(5000),
    methods: {
      chia_getCurrentAddress: () => ({ data: address }),
      chia_getWalletBalance: () => ({ data: { confirmedWalletBalance: balance, spendableBalance: balance } }),
      chia_sendTransaction: (params) => pay(params, { data: { transaction: {}, transactionId: "0x01" } }),
    },
  },
  "sage-0.13.1": { ...sage, methods: sageMethods, grantsAllMethods: true, decline: () => null },
  "sage-0.14": { ...sage, methods: sageMethods, decline: () => throwRejection(4001) },
};
const wallet = makes[make];

const kept = new Map();
const client = await SignClient.init({
  relayUrl,
  projectId,
  telemetryEnabled: false,
  metadata: { name: wallet.name, description: "", url: "http://localhost", icons: [] },
  storage: {
    getKeys: async () => [...kept.keys()],
    getEntries: async () => [...kept],
    getItem: async (key) => kept.get(key),
    setItem: async (key, value) => void kept.set(key, value),
    removeItem: async (key) => void kept.delete(key),
  },
});

client.on("session_request", async ({ id, topic, params: { request } }) => {
  asked.push(request.method);
  const response = { id, jsonrpc: "2.0" };
  try {
    if (state.decliningAll) throwRejection(5000);
    response.result = await wallet.methods[request.method](request.params);
  } catch ({ code = -32603, message }) {
    response.error = { code, message };
  }
  await client.respond({ topic, response });
});

async function proposed(uri) {
  const proposal = new Promise((resolve) => client.once("session_proposal", resolve));
  await client.pair({ uri });
  return proposal;
}

const topic = () => client.session.keys[0];
const commands = {
  async approve({ uri, chainId = wallet.chainId, withheldMethod }) {
    const { id, params } = await proposed(uri);
    const methods = params.optionalNamespaces.chia.methods.filter(
      (method) => (wallet.grantsAllMethods || method in wallet.methods) && method !== withheldMethod,
    );
    await client.approve({ id, namespaces: { chia: { accounts: [`${chainId}:123456`], methods, events: [] } } });
  },
  async reject({ uri, code }) {
    await client.reject({ id: (await proposed(uri)).id, reason: { code, message: "User rejected." } });
  },
  disconnect: () => client.disconnect({ topic: topic(), reason: { code: 6000, message: "User disconnected." } }),
  deletePairing: () => client.core.pairing.disconnect({ topic: client.session.get(topic()).pairingTopic }),
  ping: () => client.ping({ topic: topic() }),
  set: (changes) => void Object.assign(state, changes),
  // An approval that was already running when the payment was refused.
  sendDeclinedPayment: () => sendMoney(declinedPayment),
  report: () => ({ asked, sessions: client.session.length, pairings: client.core.pairing.getPairings().length }),
};

const control = createServer(async (request, response) => {
  try {
    response.end(JSON.stringify((await commands[request.url.slice(1)](await json(request))) ?? {}));
  } catch (error) {
    response.writeHead(500).end(`${error.message}`);
  }
}).listen(0, "127.0.0.1", () => console.error(`control at http://127.0.0.1:${control.address().port}`));
