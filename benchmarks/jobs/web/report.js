// How a page tells the judge what it holds: a flat object, sent whole after every change.

let number = 0;

export function report(state) {
  fetch("/state", { method: "POST", body: JSON.stringify({ number: number++, state }) });
}
