"""The reader's alphabet, and made-up text to train it on."""

import string
from pathlib import Path
from random import Random

GAP = "\t"  # Wider than a space: between menu items, buttons or columns.
ICON = "\ufffc"  # One mark that is not a character of the alphabet.
LATIN_1 = "".join(chr(c) for c in range(0xA1, 0x100) if chr(c) not in "\xad¨¯´¸")
PUNCTUATION = "–—‘’“”€•™Œœ‹›"
# Class 0 is the CTC blank. An ellipsis is read as three full stops.
ALPHABET = "\0 " + GAP + ICON + "".join(map(chr, range(33, 127))) + LATIN_1 + PUNCTUATION

ACCENTS = {
    "a": "àáâãäåäáàæ",
    "e": "èéééêë",
    "i": "ìíîïí",
    "o": "òóôõöøöóœ",
    "u": "ùúûüü",
    "c": "ç",
    "n": "ñ",
    "y": "ýÿ",
    "s": "ß",
    "d": "ð",
    "p": "þ",
}
COMMON = """
a about account add all an and apply are as at back be by cancel click close copy cut data default
delete do done down edit email enter error exit export file filter find first folder font for form
format from go help home i id if image import in info insert is it item last left line link list
lock log menu more my name new next no none not of off ok on open options or page paste play print
quit redo remove reset right run save search select send set settings show sign size start stop
submit tab table text the this title to tools total type undo up use user view we will window with
yes you your zoom
"""
WRAPS = ["({})", "({})", "[{}]", '"{}"', "'{}'", "“{}”", "‘{}’", "<{}>", "{{{}}}", "«{}»"]
JOINS = [" - ", " – ", " — ", " & ", " / ", " | ", " • ", " · ", " > ", " › ", " = ", " + "]


class Phrases:
    """Words, numbers and noise. The noise keeps the reader from guessing by spelling."""

    def __init__(self, dictionary: Path, rng: Random) -> None:
        words = dictionary.read_text(encoding="utf-8").split()
        self.words = [w for w in words if "'" not in w and len(w) <= 11]
        self.short = [w for w in self.words if len(w) <= 6]
        self.common = COMMON.split()
        self.rng = rng

    def phrase(self) -> str:
        """One to four words."""
        rng = self.rng
        text = self._token()
        for _ in range(rng.choices(range(4), (45, 35, 14, 6))[0]):
            text += (rng.choice(JOINS) if rng.random() < 0.07 else " ") + self._token()
        style = rng.random()
        if style < 0.3:
            text = text[0].upper() + text[1:]
        elif style < 0.55:
            text = " ".join(w[0].upper() + w[1:] for w in text.split(" "))
        elif style < 0.65:
            text = text.upper()
        if rng.random() < 0.14:
            text += rng.choice(["...", "…", "…", ":", ":", ":", ".", "?", "!", " *"])
        return "".join(c for c in text if c in ALPHABET or c == "…") or "a"

    def address(self) -> str:
        """A link, path or file name, whose thin punctuation stands close together."""
        rng = self.rng
        text = rng.choice(["https://", "http://", f"{self._word()}://", "/", "~/", "C:\\", "", ""])
        for _ in range(rng.randint(1, 2)):
            text += rng.choice([self._word, self._word, self._number])() + rng.choice("..//-_")
        return text + rng.choice([self._word(), "com", "org", "txt", "html", "pdf", "c", "js"])

    def shell(self) -> str:
        """A piece of a terminal's line: hashes, flags and operators between words."""
        rng = self.rng
        pieces = [
            "".join(rng.choices("0123456789abcdef", k=rng.randint(6, 16))),
            rng.choice(["-", "--", "$", "./", "~/"]) + self._word(),
            rng.choice(["=", "=", "==", "+", "-", "*", "->", "$", "#", ">", "&&", "/"]),
            self._token(),
            self._number(),
        ]
        text = " ".join(rng.sample(pieces, rng.randint(1, 3)))
        return "".join(c for c in text if c in ALPHABET) or "a"

    def _token(self) -> str:
        rng = self.rng
        pick = rng.random()
        if pick < 0.58:
            text = self._word()
        elif pick < 0.76:
            text = self._number()
        elif pick < 0.83:
            text = self._word() + rng.choice("._-/@+:\\=_./-") + self._word()
        elif pick < 0.86:
            text = self._word() + rng.choice(["'s", "’s", "'t", "’t", str(rng.randrange(100))])
        else:
            pool = rng.choice(
                [
                    string.ascii_letters,
                    string.ascii_lowercase,
                    string.ascii_uppercase + string.digits,
                    string.ascii_letters + string.digits + string.punctuation * 2,
                    string.ascii_lowercase + LATIN_1 + PUNCTUATION,
                    "iljtfrnmI1uvwhceo",
                ]
            )
            text = "".join(rng.choices(pool, k=rng.randint(1, 7)))
        pick = rng.random()
        if pick < 0.05:
            return rng.choice(WRAPS).format(text)
        return text + rng.choice(",,,..;:") if pick < 0.11 else text

    def _word(self) -> str:
        rng = self.rng
        word = rng.choice(rng.choice([self.words, self.short, self.common]))
        if rng.random() < 0.09:
            word = "".join(
                rng.choice(ACCENTS[c]) if c in ACCENTS and rng.random() < 0.3 else c for c in word
            )
        if rng.random() < 0.08:
            at = rng.randrange(len(word) + 1)
            word = word[:at] + rng.choice([word[at : at + 1], "l", "i", "r"]) + word[at:]
        return word

    def _number(self) -> str:
        rng = self.rng
        shape = rng.choice(
            ["9", "9", "99", "99", "999", "9999", "9999", "999999", "9.9", "99.99", "9,999.99"]
            + ["99:99", "9999-99-99", "99/99/99", "9.9.9", "9,99", "A9", "A99", "99×99", "9A"]
        )
        digits = "00011123456789"
        text = "".join(
            rng.choice(digits)
            if c == "9"
            else rng.choice(string.ascii_uppercase)
            if c == "A"
            else c
            for c in shape
        )
        pick = rng.random()
        if pick < 0.18:
            return rng.choice("$$€£#-+-v¥") + text
        return text + rng.choice(["%", "%", "px", "°", "€", "k", "pt"]) if pick < 0.3 else text
