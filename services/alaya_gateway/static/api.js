// The two ways to the gateway: calling an operation, and loading a page.

const { base, csrf } = document.documentElement.dataset;
const UNREACHABLE = {
  code: "UNAVAILABLE",
  message: "Alaya's gateway does not answer.",
  hint: "Start it with `alaya up`, or run `alaya doctor` to see why it stopped.",
};

export class Refusal extends Error {
  constructor({ code, message, hint }) {
    super(`${message} ${hint}`);
    this.code = code;
    this.words = message;
  }
}

/** The address of a page of this workspace. */
export const url = (...parts) => [base, ...parts.map(encodeURIComponent)].join("/");

// Not `fetch`, because only this parses a page without passing it through a string.
function request(address, responseType, body) {
  return new Promise((resolve, reject) => {
    const sent = new XMLHttpRequest();
    sent.open(body ? "POST" : "GET", address);
    sent.responseType = responseType;
    if (body) {
      sent.setRequestHeader("Content-Type", "application/json");
      sent.setRequestHeader("Alaya-CSRF", csrf);
    }
    sent.onload = () => (sent.response ? resolve(sent.response) : reject(new Refusal(UNREACHABLE)));
    sent.onerror = () => reject(new Refusal(UNREACHABLE));
    sent.send(body ? JSON.stringify(body) : null);
  });
}

export async function post(address, body = {}) {
  const answer = await request(address, "json", body);
  if (answer.error) throw new Refusal(answer.error);
  return answer.output;
}

/** An operation's output. It throws a Refusal. */
export const call = (operation, body) => post(url("v1", operation), body);

/** A page as a Document. With a body, it is posted. */
export const load = (address, body) => request(address, "document", body);
