import { request } from "undici";

/** Posts the item on a pooled keep-alive connection. This is the client under Node's fetch, without the cost of web streams. */
export async function call(url, item) {
  const { statusCode, body } = await request(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(item),
  });
  const answer = await body.text();
  if (statusCode !== 200) throw new Error(`${url} answered ${statusCode}`);
  return answer;
}
