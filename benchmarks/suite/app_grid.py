"""Tk buttons, which have no tree: FONT SIZE THEME LABEL... It prints each label that is clicked."""

import sys
import tkinter
from functools import partial

font, size, theme, *texts = sys.argv[1:]
paper, ink = ("#303030", "#e8e8e8") if theme == "dark" else ("#e0e0e0", "#101010")
root = tkinter.Tk()
root.title("Grid")
root.configure(background=paper)
for number, text in enumerate(texts):
    say = partial(print, text, flush=True)
    button = tkinter.Button(root, text=text, font=(font, int(size)), bg=paper, fg=ink, command=say)
    button.grid(row=number // 4, column=number % 4, padx=6, pady=6, sticky="ew")
root.mainloop()
