"""Flutter buttons, the eighth disabled, served by Flet: PORT LABEL...

It prints what is clicked, and a strip below them changes colour so that each click shows.
"""

import itertools
import sys
from typing import Any

import flet
import uvicorn

port, *texts = sys.argv[1:]


def main(page: Any) -> None:
    page.title = "Flutter"
    colours = itertools.cycle(["#f0c050", "#2858b0"])
    strip = flet.Container(height=24, bgcolor=next(colours))

    def say(event: Any) -> None:
        print(event.control.data, flush=True)
        strip.bgcolor = next(colours)
        strip.update()

    kinds = (flet.Button, flet.FilledButton, flet.OutlinedButton, flet.TextButton)
    buttons: list[Any] = [
        kinds[number % 4](text, data=text, disabled=number == 7, on_click=say)
        for number, text in enumerate(texts)
    ]
    page.add(flet.Row(buttons, wrap=True), strip)
    print("ready", flush=True)


app: Any = flet.run(main, no_cdn=True, export_asgi_app=True)
uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")
