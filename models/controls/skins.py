"""Style sheets drawn by chance, for the looks that no theme at hand has.

They range over what painted interfaces do: flat or bevelled, outlined or filled, dense or roomy.
"""

import colorsys
from random import Random
from urllib.parse import quote

Colour = tuple[float, float, float]
WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
TICKS = ["M3 8.5l3.2 3.2L13 4.5", "M3.5 8l3 3.5L12.5 4", "M2 8l4 5L15 1", "M4 8.5l2.5 2.5L12 5.5"]
ARROWS = [
    "<path d='M4 6l4 4 4-4' fill='none' stroke='{0}' stroke-width='1.6'/>",
    "<path d='M3 5.5l5 5 5-5' fill='none' stroke='{0}' stroke-width='1'/>",
    "<path d='M5 6.5l3 3 3-3' fill='none' stroke='{0}' stroke-width='1.2'/>",
    "<path d='M4 6h8l-4 5z' fill='{0}'/>",
    "<path d='M5 7h6l-3 3z' fill='{0}'/>",
    "<path d='M5 6l3-3 3 3M5 10l3 3 3-3' fill='none' stroke='{0}' stroke-width='1.4'/>",
]
STEPPERS = "<path d='M5 6.5h6l-3-4zM5 9.5h6l-3 4z' fill='{0}'/>"


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return red, green, blue


def css(colour: Colour) -> str:
    return "#" + "".join(f"{round(part):02x}" for part in colour)


def drawing(shapes: str) -> str:
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'>{shapes}</svg>"
    return f'url("data:image/svg+xml,{quote(svg)}")'


class Skin:
    """One look. Each method gives the rules of one kind of control."""

    def __init__(self, rng: Random, pixels: int) -> None:
        self.rng, self.pixels = rng, pixels
        self.dark = rng.random() < 0.45
        level = rng.uniform(0.08, 0.34) if self.dark else rng.choice([1, 1, rng.uniform(0.8, 1)])
        self.page = self.colour(rng.choice([0, 0, 0.08, 0.3 if self.dark else 0.04]), level)
        self.ink = mix(WHITE if self.dark else BLACK, self.page, rng.uniform(0, 0.22))
        self.accent = self.colour(rng.uniform(0.45, 1), rng.uniform(0.6, 0.95))
        if rng.random() < 0.12:
            self.accent = self.shade(0.35 if self.dark else 0.85)
        self.line = css(self.shade(rng.choice([0.12, 0.15, 0.2, 0.25, 0.35, 0.55, 0.8])))
        self.radius = rng.choice([0, 0, 2, 3, 4, 4, 5, 6, 8, 20])
        self.height = pixels + rng.choice([6, 8, 10, 12, 14, 18, 22, 26])

    def colour(self, saturation: float, value: float) -> Colour:
        red, green, blue = colorsys.hsv_to_rgb(self.rng.random(), saturation, value)
        return red * 255, green * 255, blue * 255

    def shade(self, share: float) -> Colour:
        return mix(self.page, self.ink, share)

    def raised(self, fill: Colour | None = None) -> str:
        rng = self.rng
        face = fill or self.shade(rng.uniform(0.08, 0.25))
        top, line = css(mix(face, WHITE, 0.15 if self.dark or fill else 0.8)), self.line
        looks = [
            f"background:{css(face)};border:0",
            f"background:{css(face)};border:1px solid {line}",
            f"background:linear-gradient({top},{css(face)});border:1px solid {line}",
            f"background:{top};border:1px solid {line}",
            f"background:{top};border:0;box-shadow:0 1px 3px #0006",
            f"background:{css(face)};border:2px outset {top}",
        ]
        return rng.choices(looks, (6, 4, 2, 5, 2, 1))[0]

    def sunken(self) -> str:
        rng, line = self.rng, self.line
        well = css(mix(self.page, BLACK, rng.uniform(0.2, 0.6)) if self.dark else WHITE)
        tint, strong = css(self.shade(rng.uniform(0.06, 0.16))), css(self.shade(0.55))
        looks = [
            f"background:{well};border:1px solid {line}",
            f"background:none;border:1px solid {line}",
            f"background:{well if self.dark else tint};border:0",
            f"background:{tint};border:0;border-bottom:1px solid {strong}",
            f"background:none;border:0;border-bottom:1px solid {strong};border-radius:0",
            f"background:{well};border:1px solid {line};border-bottom-color:{strong}",
            f"background:{well};border:2px inset {line}",
        ]
        return rng.choices(looks, (9, 5, 4, 2, 1, 1, 1))[0]

    def buttons(self) -> str:
        rng, accent = self.rng, css(self.accent)
        filled = f"{self.raised(self.accent)};color:#fff"
        outlined = f"background:none;border:1px solid {accent};color:{css(mix(self.accent, self.ink, 0.2))}"
        return f"""
        button, .field, .dropdown {{ height:{self.height}px; border-radius:{self.radius}px;
          font:inherit; color:inherit; padding:0 {rng.randint(4, 12)}px }}
        button {{ {rng.choice([self.raised()] * 6 + [filled, outlined])};
          padding:0 {rng.randint(6, 24)}px; font-weight:{rng.choice([400, 400, 500, 700])};
          text-transform:{rng.choice(["none"] * 6 + ["uppercase"])} }}
        button.primary, button.on {{ {filled} }}
        button.icon, button.swatch {{ padding:0; min-width:{self.height + 2}px; min-height:20px }}
        button.borderless {{ background:none; border:0; box-shadow:none; font-weight:500;
          color:{css(mix(self.accent, self.ink, 0.2))} }}
        button.flat:not(.on) {{ background:none; border:0; box-shadow:none; color:inherit }}"""

    def fields(self) -> str:
        rng, well, ink = self.rng, self.sunken(), css(self.shade(self.rng.uniform(0.5, 1)))
        arrow = drawing(rng.choice(ARROWS).format(ink))
        apart = rng.choice([""] * 5 + [f"border-left:1px solid {self.line}"])
        bar = f"linear-gradient(90deg,{css(mix(self.accent, self.page, 0.3))} var(--value),#0000 0)"
        notch = f""".across > .field, .across > .dropdown {{ position:relative; overflow:visible; margin-top:6px; min-height:38px }}
          .across > .field::before, .across > .dropdown::before {{ content:attr(title); position:absolute; top:-7px; left:8px;
            padding:0 4px; font-size:11px; background:{css(self.page)} }}"""
        spin = rng.choice(
            [
                f".spin::after {{ content:''; width:16px; background:{drawing(STEPPERS.format(ink))} center no-repeat }}",
                ".spin { justify-content:flex-end }",
                f".spin {{ justify-content:center; background:{css(self.shade(0.18))}; border:0 }}",
                f".spin {{ background-image:{bar} }} .spin::before {{ content:attr(title) }}",
                "",
            ]
        )
        return f"""
        .field, .dropdown {{ {well}; display:flex; align-items:center; gap:6px; overflow:hidden;
          justify-content:space-between }}
        .field.area {{ height:70px; display:block; white-space:normal; border-radius:3px }}
        {rng.choice([""] * 6 + [notch])}
        .hint {{ opacity:{rng.uniform(0.4, 0.7)} }}
        .dropdown {{ {rng.choice([well, self.raised()])}; padding-right:{rng.randint(1, 8)}px }}
        .dropdown::after, .spin::after {{ align-self:stretch; flex:none }}
        .dropdown::after {{ content:''; width:{rng.randint(14, 20)}px; {apart};
          background:{arrow} center no-repeat }} {spin}"""

    def toggles(self) -> str:
        rng, accent = self.rng, css(self.accent)
        side = rng.choice([11, 13, 13, 14, 14, 16, 16, 18, 20])
        edge = css(self.shade(rng.uniform(0.2, 0.75)))
        solid = f"background:{css(self.shade(rng.uniform(0.15, 0.3)))};border:0"
        framed = f"border:{rng.choice([1, 1, 1, 2])}px solid {edge};background:"
        off = rng.choice([framed + "none", framed + ("#0004" if self.dark else "#fff"), solid])
        filled = rng.random() < 0.6
        mark = "#fff" if filled else rng.choice([css(self.ink), accent])
        on = f"background-color:{accent};border-color:{accent}" if filled else ""
        path = rng.choice([*TICKS * 3, "M4 4l8 8M12 4l-8 8", "M5 5h6v6H5zM7 5v6M9 5v6"])
        width = rng.uniform(1.3, 2.8)
        tick = drawing(f"<path d='{path}' fill='none' stroke='{mark}' stroke-width='{width}'/>")
        dot = drawing(f"<circle cx='8' cy='8' r='{rng.uniform(2.5, 5)}' fill='{mark}'/>")
        tall, knob = rng.randint(14, 26), rng.choice([-6, -4, -4, -2, -8, 6])
        track = css(self.shade(rng.uniform(0.15, 0.45)))
        return f"""
        label {{ gap:{rng.randint(4, 11)}px }}
        .check, .radio {{ width:{side}px; height:{side}px; {off}; flex:none;
          border-radius:{min(self.radius, rng.randint(2, 4))}px }}
        .radio {{ border-radius:50% }}
        .check.on {{ {on}; background-image:{tick} }} .radio.on {{ {on}; background-image:{dot} }}
        .switch {{ width:{tall * rng.uniform(1.65, 2.3)}px; height:{tall}px; display:flex; flex:none;
          border-radius:{rng.choice([20, 20, 20, 20, 3])}px; align-items:center; margin:3px;
          padding:0 {max(0, -knob // 2)}px; background:{track} }}
        .switch::after {{ content:''; width:{tall + knob}px; height:{tall + knob}px;
          border-radius:inherit; background:#fff; box-shadow:0 1px {rng.choice([0, 2, 3])}px #0006 }}
        .switch.on {{ justify-content:flex-end; background:{accent} }}"""

    def slider(self) -> str:
        rng, accent, rest = self.rng, css(self.accent), css(self.shade(self.rng.uniform(0.15, 0.4)))
        side, done = rng.randint(11, 20), rng.choice([accent, accent, rest])
        knob = rng.choice([f"background:{accent}", f"background:#fff;border:1px solid {self.line}"])
        return f"""
        .slider {{ height:22px; position:relative; margin:0 8px; background:linear-gradient(90deg,
          {done} var(--value),{rest} 0) center/100% {rng.randint(2, 8)}px no-repeat }}
        .slider::after {{ content:''; position:absolute; top:50%; left:var(--value); {knob};
          width:{rng.choice([side, side, side, 9])}px; height:{side}px; translate:-50% -50%;
          border-radius:{rng.choice([10, 10, 10, 2])}px }}"""

    def tabs_and_menus(self) -> str:
        rng, line, accent = self.rng, self.line, css(self.accent)
        tint, page = css(self.shade(rng.uniform(0.07, 0.2))), css(self.page)
        tabs = rng.choice(
            [
                f".tab.on {{ box-shadow:0 -{rng.randint(2, 4)}px {accent} inset }}",
                f".tab.on {{ box-shadow:0 -2px {accent} inset; color:{accent} }}",
                f".tab.on {{ border:1px solid {line}; border-bottom-color:{page}; margin-bottom:-1px }}",
                f".strip {{ background:{tint} }} .tab.on {{ background:{page} }}",
                f".tab {{ background:{tint}; border-right:1px solid {line} }} .tab.on {{ background:{page}; box-shadow:0 2px {accent} inset }}",
                f".tab {{ background:{tint}; border:1px solid {line}; margin-top:2px }} .tab.on {{ background:{page}; margin:0 0 -1px; border-bottom:0 }}",
                f".tab.on {{ background:{tint} }}",
            ]
        )
        popup = css(mix(self.page, rng.choice([WHITE, BLACK]), 0.1) if self.dark else WHITE)
        shadow = rng.choice(["none", "0 2px 8px #0005", "2px 2px 3px #0006"])
        return f"""
        .strip {{ border-bottom:1px solid {line} }}
        .tab {{ padding:0 {rng.randint(7, 20)}px; min-height:{self.height + 2}px;
          border-radius:{min(self.radius, 6)}px {min(self.radius, 6)}px 0 0 }} {tabs}
        .tab:not(.on) {{ color:{css(self.shade(rng.choice([1, 1, 0.7])))} }}
        .menubar, .toolbar {{ background:{rng.choice([page, tint])};
          border-bottom:{rng.choice([0, 1])}px solid {line} }}
        .menuitem {{ padding:0 {rng.randint(6, 12)}px; height:{min(self.height + 2, 34)}px }}
        .menu {{ background:{popup}; border:{int(shadow == "none" or rng.random() < 0.6)}px solid {line};
          box-shadow:{shadow}; border-radius:{min(self.radius, 8)}px; padding:{rng.randint(1, 6)}px 0 }}
        .menu .menuitem.lit, .list .lit {{ {rng.choice([f"background:{tint}", f"background:{accent};color:#fff"])} }}
        .menu .gutter {{ min-width:{rng.choice([0, 16, 20])}px }}
        .list, fieldset {{ border:{rng.choice([0, 1, 1])}px solid {line} }}
        fieldset {{ background:{rng.choice([page, page, css(self.shade(0.05))])};
          border-radius:{min(self.radius, 10)}px }}
        .list td {{ height:{self.pixels + rng.randint(5, 18)}px; border-top:{rng.choice([0, 0, 1])}px solid {line} }}
        .list th {{ background:{rng.choice([page, tint])} }} hr {{ border:0; border-top:1px solid {line} }}"""

    def sheet(self) -> str:
        grey = self.rng.choice(["none", "grayscale(1)"])
        return f"""
        body {{ background:{css(self.page)}; color:{css(self.ink)}; accent-color:{css(self.accent)} }}
        {self.buttons()} {self.fields()} {self.toggles()} {self.slider()} {self.tabs_and_menus()}
        .disabled {{ opacity:{self.rng.uniform(0.3, 0.5)}; filter:{grey} }}"""
