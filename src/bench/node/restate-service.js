// The service that Restate calls. Its argument is the port to listen on.
import { createServer } from "node:http2";
import { createEndpointHandler, service } from "@restatedev/restate-sdk";
import { call } from "./call.js";

// The SDK needs this, and Node has it only from version 22.
Promise.withResolvers ??= () => {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

const items = service({
  name: "items",
  handlers: {
    // Restate stores a handler's result, so one call needs no step of its own.
    one: (_, { url, item }) => call(url, item),

    // Each call is a step, whose result Restate stores before the next begins.
    inTurn: async (context, { url, items }) => {
      for (const item of items) await context.run(() => call(url, item));
      return items.length;
    },
  },
});

const logger = ({ level }, ...message) => level === "error" && console.error(...message);

createServer(createEndpointHandler({ services: [items], logger })).listen(process.argv[2], "127.0.0.1");
