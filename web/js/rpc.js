import { BergscopeError, detailsOf } from "./failure.js";

/**
 * Lets each end of a port call the other's functions. Byte arrays in a result
 * are handed over, not copied.
 * @param {MessagePort} port
 * @param {Record<string, (...args: any[]) => any>} offered
 * @returns {(name: string, ...args: any[]) => Promise<any>}
 */
export function link(port, offered) {
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  let lastId = 0;
  port.onmessage = async ({ data: { id, name, args, value, error } }) => {
    if (!name) {
      const caller = waiting.get(id);
      waiting.delete(id);
      return error ? caller?.reject(new BergscopeError(error)) : caller?.resolve(value);
    }
    try {
      const result = await offered[name](...args);
      port.postMessage({ id, value: result }, result instanceof Uint8Array ? [result.buffer] : []);
    } catch (thrown) {
      port.postMessage({ id, error: detailsOf(thrown) });
    }
  };
  return (name, ...args) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      port.postMessage({ id: lastId, name, args });
    });
}
