export { bodyBytes } from "./body.js";
export { type Client, type ClientOptions, createClient, type Schemas } from "./client.js";
export { type Consumer, type ConsumerOptions, type ConsumerState, consume, type Delivery } from "./consumer.js";
export { PosthornError } from "./error.js";
export { parseJson, stringifyJson } from "./json.js";
