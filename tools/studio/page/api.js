// Talks to the server. protocol.d.ts lists the routes.

const timeoutMilliseconds = 20000;

/**
 * @param {string} route without "api/"
 * @param {Record<string, string | number | null | undefined>} [params] null and undefined are left out
 * @returns {Promise<any>}
 */
export function get(route, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value !== null && value !== undefined) query.set(name, String(value));
  }
  return request(query.size > 0 ? `${route}?${query}` : route, {});
}

/**
 * @param {string} route without "api/"
 * @param {unknown} body
 * @returns {Promise<any>}
 */
export function post(route, body) {
  return request(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

/** The server was reached, and said no. */
export class Refusal extends Error {}

/**
 * @param {string} route
 * @param {RequestInit} options
 */
async function request(route, options) {
  const response = await fetch(`api/${route}`, { ...options, cache: "no-store", signal: AbortSignal.timeout(timeoutMilliseconds) });
  if (response.ok) return response.json();
  const failure = await response.json().catch(() => null);
  throw new Refusal(failure?.error ?? `${response.status} ${response.statusText}`);
}
