"""Clicks in a page whose rows shift by one every 0.3 to 2 s, by its tree and through its DOM.

The page says which button each click reached. The exit status is 1 if more than 1% of the clicks by
tree went to another button, or any through the DOM.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from client import Server
from stage import Stage
from web import Page

NAMES = ["Archive", "Publish", "Refresh", "Export", "Import", "Rename", "Approve", "Restore"]
ALLOWED = {"tree": 0.01, "dom": 0}
BUILD = """{
  const row = (name) => `<button style="display:block;width:200px;height:40px">${name}</button>`;
  document.body.innerHTML =
    `<p id=count>0</p><div id=banner style="height:40px">News</div>${NAMES.map(row).join("")}`;
  Object.assign(witness, { swallows: false, marks: false });
  window.reached = [];
  for (const button of document.querySelectorAll("button")) {
    button.onclick = () => (count.textContent = reached.push(button.textContent) + " clicks");
  }
  const shift = () => {
    banner.hidden = !banner.hidden;
    setTimeout(shift, 300 + Math.random() * 1700);
  };
  shift();
}""".replace("NAMES", str(NAMES))


def run(page: Page, via: str, clicks: int, rng: Random) -> Counter[str]:
    counts = Counter[str]()
    page.ask("reached.length = 0")
    with Server(**({"WAYPOST_CDP": str(page.port)} if via == "dom" else {})) as server:
        for _ in range(clicks):
            name, seen = rng.choice(NAMES), page.ask("reached.length")
            arguments = {"selector": name, "window_id": page.window, "vision_type": via}
            reply, _ = server.call("click_element", **arguments)
            reached = page.ask(f"reached.slice({seen})")
            if reached == [name] and reply["ok"]:
                counts["right"] += 1
            else:
                # A click that is claimed and reaches no button is wrong too.
                counts["wrong" if reached or reply["ok"] else "refused"] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=1000, help="by each engine")
    parser.add_argument("--via", nargs="+", choices=ALLOWED, default=list(ALLOWED))
    asked, status = parser.parse_args(), 0
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
    ):
        page = Page(stage)
        page.ask(f"(() => {BUILD})()")
        for via in asked.via:
            counts = run(page, via, asked.clicks, stage.rng)
            print(via, *(f"{counts[it]} {it}" for it in ("right", "wrong", "refused")), flush=True)
            status |= counts["wrong"] > ALLOWED[via] * asked.clicks
    return status


if __name__ == "__main__":
    sys.exit(main())
