"""Flutter buttons, the eighth disabled, served by Flet: PORT LABEL... It prints what is clicked."""

import sys
from typing import Any

import flet
import uvicorn

port, *texts = sys.argv[1:]


def say(event: Any) -> None:
    print(event.control.data, flush=True)


def main(page: Any) -> None:
    page.title = "Flutter"
    kinds = (flet.Button, flet.FilledButton, flet.OutlinedButton, flet.TextButton)
    buttons: list[Any] = [
        kinds[number % 4](text, data=text, disabled=number == 7, on_click=say)
        for number, text in enumerate(texts)
    ]
    page.add(flet.Row(buttons, wrap=True))
    print("ready", flush=True)


app: Any = flet.run(main, no_cdn=True, export_asgi_app=True)
uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")
