"""A list of Tk buttons with one of the hazards of hazards.py: TITLE FONT KIND LABEL...

It prints the label that a button has as it is pressed, and a strip changes colour. When the pointer
leaves the window, the list is as it was.
"""

import itertools
import sys
import tkinter
from typing import Any

WIDTH, ROW, MARGIN, COVER = 360, 44, 20, 130
title, family, kind, *texts = sys.argv[1:]
font = (family, 11)
root = tkinter.Tk()
root.title(title)
root.geometry(f"{2 * WIDTH}x{ROW * (len(texts) + 2) + MARGIN}")
colours = itertools.cycle(["#f0c050", "#2858b0"])
strip = tkinter.Frame(root, background=next(colours))
strip.place(rely=1, relwidth=1, height=MARGIN, anchor="sw")
# The list is on the right, so that a caption comes before its twin in reading order.
area = tkinter.Frame(root)
area.place(x=WIDTH - MARGIN, y=MARGIN, width=WIDTH, height=ROW * (len(texts) + 1))
buttons = [tkinter.Button(area, font=font) for _ in texts]
cover = tkinter.Button(area, text="Dismiss", font=font)
banner = tkinter.Label(area, text="New items have arrived", font=font)


def lay_out(pointer_inside: bool) -> None:
    shift = int(pointer_inside and kind == "layout shifts")
    turn = int(pointer_inside and kind == "rows reused")
    for number, button in enumerate(buttons):
        button.configure(text=texts[(number + turn) % len(texts)])
        button.place(y=(number + shift) * ROW, width=WIDTH, height=ROW)
    if shift:
        banner.place(width=WIDTH, height=ROW)
    else:
        banner.place_forget()
    if not pointer_inside:
        cover.place_forget()


def show_cover(event: Any) -> None:
    cover.place(x=(WIDTH - COVER) // 2, y=event.widget.winfo_y(), width=COVER, height=ROW)


def report(event: Any) -> None:
    works = isinstance(event.widget, tkinter.Button) and event.widget["state"] != "disabled"
    print(event.widget["text"] if works else "", flush=True)
    strip.configure(background=next(colours))


for number, button in enumerate(buttons):
    if kind == "covered on hover":
        button.bind("<Enter>", show_cover)
    elif kind == "disabled" and number % 2:
        button.configure(state="disabled")
    elif kind == "inert twin":
        caption = tkinter.Label(root, text=texts[number - 1], font=font)
        caption.place(x=MARGIN, y=MARGIN + number * ROW)
area.bind("<Enter>", lambda _: lay_out(True))
area.bind("<Leave>", lambda _: lay_out(False))
root.bind("<Button>", report)
lay_out(False)
root.mainloop()
