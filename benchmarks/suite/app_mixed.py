"""Eight GTK buttons, the last disabled, above a canvas: FONT LABEL...

It prints what is clicked, and a strip at the bottom changes colour so that each click shows.
"""

import sys
from typing import Any

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

WIDTH, HEIGHT, ACROSS = 190, 56, 4
FILLS = [(0.95, 0.95, 0.9), (0.15, 0.35, 0.7), (0.1, 0.1, 0.12), (0.95, 0.75, 0.3), (0.2, 0.5, 0.3)]
font, *texts = sys.argv[1:]
painted = texts[8:]
clicks = 0


def report(text: str) -> None:
    global clicks
    clicks += 1
    print(text, flush=True)
    strip.queue_draw()


def draw_strip(_: Any, pen: Any) -> None:
    pen.set_source_rgb(*FILLS[1 if clicks % 2 else 3])
    pen.paint()


def draw(_: Any, pen: Any) -> None:
    pen.select_font_face(font)
    for number, text in enumerate(painted):
        x, y, fill = number % ACROSS * WIDTH, number // ACROSS * HEIGHT, FILLS[number % len(FILLS)]
        pen.set_source_rgb(*fill)
        pen.rectangle(x + 6, y + 6, WIDTH - 12, HEIGHT - 12)
        pen.fill()
        pen.set_source_rgb(*[0 if sum(fill) > 1.5 else 1] * 3)
        pen.set_font_size(11 + number % 7)
        pen.move_to(x + 16, y + 34)
        pen.show_text(text)


def pressed(_: Any, event: Any) -> None:
    if event.type == Gdk.EventType.BUTTON_PRESS:
        number = int(event.y // HEIGHT * ACROSS + event.x // WIDTH)
        report(painted[number] if number < len(painted) else "")


window, grid, canvas = Gtk.Window(title="Mixed", resizable=False), Gtk.Grid(), Gtk.DrawingArea()
for place, label in enumerate(texts[:8]):
    button = Gtk.Button(label=label, sensitive=place != 7, hexpand=True)
    button.connect("clicked", lambda it: report(it.get_label()))
    grid.attach(button, place % ACROSS, place // ACROSS, 1, 1)
canvas.set_size_request(WIDTH * ACROSS, HEIGHT * len(painted) // ACROSS)
canvas.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
canvas.connect("draw", draw)
canvas.connect("button-press-event", pressed)
grid.attach(canvas, 0, 2, ACROSS, 1)
strip = Gtk.DrawingArea(height_request=24)
strip.connect("draw", draw_strip)
grid.attach(strip, 0, 3, ACROSS, 1)
window.add(grid)
window.show_all()
Gtk.main()
