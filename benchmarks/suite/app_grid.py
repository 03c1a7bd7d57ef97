"""Tk buttons, which have no tree: FONT SIZE THEME LABEL...

It prints what is clicked, and a strip at the bottom changes colour so that each click shows.
"""

import itertools
import sys
import tkinter
from functools import partial
from typing import Any

font, size, theme, *texts = sys.argv[1:]
paper, ink = ("#303030", "#e8e8e8") if theme == "dark" else ("#e0e0e0", "#101010")
root = tkinter.Tk()
root.title("Grid")
root.configure(background=paper)
colours = itertools.cycle(["#f0c050", "#2858b0"])
strip = tkinter.Frame(root, height=24, background=next(colours))
strip.grid(row=len(texts), columnspan=4, sticky="ew")


def report(text: str) -> None:
    print(text, flush=True)
    strip.configure(background=next(colours))


def report_stray(event: Any) -> None:
    if not isinstance(event.widget, tkinter.Button):
        report("")


root.bind("<Button>", report_stray)
for number, text in enumerate(texts):
    say = partial(report, text)
    button = tkinter.Button(root, text=text, font=(font, int(size)), bg=paper, fg=ink, command=say)
    button.grid(row=number // 4, column=number % 4, padx=6, pady=6, sticky="ew")
root.mainloop()
