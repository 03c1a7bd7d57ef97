"""The witness inside a Qt 5 app. See witness.py."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PyQt5 import QtCore
from PyQt5 import QtWidgets as Qt
from witness import HAS_TREE, PRESSED_COLOUR, TITLE, Row

Event = QtCore.QEvent.Type
PRESSES = (Event.MouseButtonPress, Event.MouseButtonDblClick)
STRIP_HEIGHT = 8


def plain(text: str) -> str:
    """Without mnemonics and markup."""
    return re.sub("&(.)|<[^>]*>", lambda found: found[1] or "", text)


def parts(widget: Any) -> list[tuple[str, Any]]:
    """The label of each part of the widget that takes clicks, with its rectangle there."""
    if isinstance(widget, Qt.QAbstractButton):
        active = widget.rect()
        if isinstance(widget, Qt.QCheckBox | Qt.QRadioButton):
            # Qt ignores a click on the blank rest of a stretched check box.
            active.setWidth(min(active.width(), widget.sizeHint().width()))
        return [(widget.text(), active)]
    if isinstance(widget, Qt.QTabBar):
        return [(widget.tabText(at), widget.tabRect(at)) for at in range(widget.count())]
    if isinstance(widget, Qt.QMenuBar):
        return [(it.text(), widget.actionGeometry(it)) for it in widget.actions()]
    return []


class QtWitness(QtCore.QObject):
    def __init__(self) -> None:
        super().__init__()
        self.presses: list[str] = []
        self.widgets = [
            it
            for it in Qt.QApplication.allWidgets()
            if it.isVisible() and re.search(TITLE, it.window().windowTitle())
        ]
        self.window = self.widgets[0].window()
        self.strip = Qt.QWidget(self.window)
        self.strip.setStyleSheet(f"background: {PRESSED_COLOUR}")
        self.strip.setGeometry(0, 0, self.window.width(), STRIP_HEIGHT)
        self.undo: list[Callable[[], object]] = []
        for widget in self.widgets:
            widget.installEventFilter(self)
            self.remember(widget)

    def remember(self, widget: Any) -> None:
        """Notes how to put back what a press, or scrolling into view, may change."""
        # With its signals blocked, setting a check box or a tab changes nothing else in the app.
        if isinstance(widget, Qt.QAbstractButton) and widget.isCheckable():
            widget.blockSignals(True)
            self.undo.append(partial(widget.setChecked, widget.isChecked()))
        elif isinstance(widget, Qt.QTabBar):
            widget.blockSignals(True)
            self.undo.append(partial(widget.setCurrentIndex, widget.currentIndex()))
        elif isinstance(widget, Qt.QScrollBar):
            self.undo.append(partial(widget.setValue, widget.value()))

    def restore(self) -> None:
        self.strip.hide()
        for step in self.undo:
            step()

    def press(self, widget: Any, point: Any) -> str:
        for number, (text, rect) in enumerate(parts(widget)):
            if rect.contains(point) and widget.isEnabled():
                if HAS_TREE and isinstance(widget, Qt.QAbstractButton):
                    widget.toggle()
                elif HAS_TREE and isinstance(widget, Qt.QTabBar):
                    widget.setCurrentIndex(number)
                return plain(text).strip()
        return ""

    def eventFilter(self, widget: Any, event: Any) -> bool:
        kind = event.type()
        if kind not in (*PRESSES, Event.KeyPress):
            return bool(kind == Event.MouseButtonRelease)
        self.presses.append(self.press(widget, event.pos()) if kind in PRESSES else "")
        self.strip.show()
        # Or Qt would offer the event to the widget's parent too.
        event.accept()
        return True

    def survey(self) -> Iterator[Row]:
        for widget in self.widgets:
            if not parts(widget):
                getters = (getattr(widget, name, str) for name in ("text", "title", "currentText"))
                yield from ((plain(get()), None, True) for get in getters)
            for text, rect in parts(widget):
                corner, scale = widget.mapTo(self.window, rect.topLeft()), widget.devicePixelRatio()
                size = rect.width() * scale, rect.height() * scale
                box = corner.x() * scale, corner.y() * scale, *size
                whole = widget.visibleRegion().boundingRect().contains(rect.adjusted(2, 2, -2, -2))
                yield plain(text), box if whole else None, widget.isEnabled()
