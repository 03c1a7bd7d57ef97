"""Builds layouts from Qt 5's widgets. Usage: teach_qt.py LAYOUTS STYLE[:dark]"""

# PyQt's stubs know neither its keyword arguments nor the short names of its constants.
# mypy: disable-error-code="arg-type, attr-defined, call-arg, call-overload, list-item"

import sys
from typing import Any
from xml.etree.ElementTree import Element

from PyQt5 import QtWidgets as qt
from PyQt5.QtCore import QPoint, QRect, QSize, Qt
from PyQt5.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap

import truth

Widget = Any


def icon(node: Element) -> QIcon:
    if path := node.get("picture"):
        return QIcon(path)
    if "glyph" not in node.attrib:
        return QIcon()
    size, made = int(node.attrib["size"]), QIcon()
    font = QFont(node.get("font"))
    font.setPixelSize(size)
    for mode, group in ((QIcon.Normal, QPalette.Active), (QIcon.Disabled, QPalette.Disabled)):
        picture = QPixmap(size + 2, size + 2)
        picture.fill(Qt.transparent)
        with QPainter(picture) as painter:
            painter.setFont(font)
            painter.setPen(qt.QApplication.palette().color(group, QPalette.WindowText))
            painter.drawText(picture.rect(), Qt.AlignCenter, node.get("glyph"))
        made.addPixmap(picture, mode)
    return made


class Builder:
    """Turns a layout into widgets, and remembers which are controls."""

    def __init__(self, gap: int) -> None:
        self.gap = gap
        # A tab or a menu's item is a part of its widget, known by an index or an action.
        self.controls: list[tuple[Element, Widget, Any]] = []

    def build(self, node: Element) -> Widget:
        widget = getattr(self, node.tag)(node)
        widget.setEnabled("disabled" not in node.attrib)
        if node.tag in truth.ROLES:
            self.controls.append((node, widget, None))
        return widget

    def row(self, node: Element) -> Widget:
        widget = qt.QWidget()
        box = qt.QHBoxLayout(widget, spacing=0 if "linked" in node.attrib else self.gap)
        box.setContentsMargins(0, 0, 0, 0)
        box.addStretch("end" in node.attrib)
        for child in node:
            box.addWidget(self.build(child), "expand" in child.attrib)
        if not any("expand" in child.attrib for child in node) and "end" not in node.attrib:
            box.addStretch(1)
        return widget

    def column(self, node: Element, gap: int | None = None) -> Widget:
        widget, gap = qt.QWidget(), self.gap if gap is None else gap
        box = qt.QVBoxLayout(widget, spacing=gap)
        box.setContentsMargins(gap, gap, gap, gap)
        for child in node:
            box.addWidget(self.build(child))
        box.addStretch(1)
        return widget

    def window(self, node: Element) -> Widget:
        return self.column(node, 0)

    def group(self, node: Element) -> Widget:
        group = qt.QGroupBox(node.get("text", ""))
        qt.QVBoxLayout(group).addWidget(self.build(node[0]))
        return group

    def tabs(self, node: Element) -> Widget:
        book = qt.QTabWidget(tabsClosable="closable" in node.attrib, usesScrollButtons=False)
        book.setTabPosition(book.South if node.get("side") == "bottom" else book.North)
        book.setDocumentMode("expand" in node.attrib)
        for tab in node[1:]:
            page = self.build(node[0]) if "on" in tab.attrib else qt.QWidget()
            self.controls.append(
                (tab, book.tabBar(), book.addTab(page, icon(tab), tab.get("text")))
            )
        book.setCurrentIndex(int(node.get("value", 0)))
        return book

    def toolbar(self, node: Element) -> Widget:
        bar = qt.QToolBar()
        for child in node:
            if child.tag == "separator":
                bar.addSeparator()
            else:
                bar.addWidget(self.build(child)).setEnabled("disabled" not in child.attrib)
        return bar

    def menubar(self, node: Element) -> Widget:
        return self.filled(qt.QMenuBar(nativeMenuBar=False), node)

    def menu(self, node: Element) -> Widget:
        menu = self.filled(qt.QMenu(), node)
        menu.setWindowFlags(Qt.Widget)
        menu.setAttribute(Qt.WA_WState_ExplicitShowHide, False)
        return menu

    def filled(self, menu: Widget, node: Element) -> Widget:
        for item in node:
            if item.tag == "separator":
                menu.addSeparator()
                continue
            action = menu.addAction(item.attrib["text"])
            action.setIcon(icon(item))
            action.setCheckable("mark" in item.attrib)
            action.setChecked("on" in item.attrib)
            action.setShortcut(item.get("keys", ""))
            action.setEnabled("disabled" not in item.attrib)
            if "submenu" in item.attrib:
                action.setMenu(qt.QMenu(menu))
            self.controls.append((item, menu, action))
        return menu

    def label(self, node: Element) -> Widget:
        return qt.QLabel(node.get("text"))

    def heading(self, node: Element) -> Widget:
        return qt.QLabel(f"<b>{node.get('text')}</b>")

    def link(self, node: Element) -> Widget:
        return qt.QLabel(f'<a href="#">{node.get("text")}</a>')

    def button(self, node: Element) -> Widget:
        button = qt.QPushButton(icon(node), node.get("text"), checkable=True)
        button.setChecked("on" in node.attrib)
        button.setDefault("primary" in node.attrib)
        return button

    def icon(self, node: Element) -> Widget:
        button = qt.QToolButton(icon=icon(node), autoRaise="flat" in node.attrib, checkable=True)
        button.setIconSize(QSize(*[int(node.attrib["size"]) + 2] * 2))
        button.setChecked("on" in node.attrib)
        return button

    def swatch(self, node: Element) -> Widget:
        picture = QPixmap(16, 16)
        picture.fill(QColor(node.get("colour")))
        return qt.QToolButton(icon=QIcon(picture))

    def field(self, node: Element) -> Widget:
        field = qt.QLineEdit(node.get("text", ""), placeholderText=node.get("hint", ""))
        field.setEchoMode(field.Password if "secret" in node.attrib else field.Normal)
        return field

    def area(self, node: Element) -> Widget:
        return qt.QPlainTextEdit(node.get("text", ""), maximumHeight=70)

    def spin(self, node: Element) -> Widget:
        text = node.attrib["text"]
        spin = qt.QDoubleSpinBox(maximum=1000, decimals=len(text.partition(".")[2]))
        spin.setValue(float(text))
        spin.setSuffix(node.get("unit", ""))
        return spin

    def check(self, node: Element) -> Widget:
        return qt.QCheckBox(node.get("text", ""), checked="on" in node.attrib)

    def radio(self, node: Element) -> Widget:
        on = "on" in node.attrib
        return qt.QRadioButton(node.get("text", ""), autoExclusive=False, checked=on)

    def dropdown(self, node: Element) -> Widget:
        combo = qt.QComboBox(editable="editable" in node.attrib)
        combo.addItem(node.get("text"))
        return combo

    def slider(self, node: Element) -> Widget:
        slider = qt.QSlider(Qt.Horizontal, minimumWidth=60 + 6 * int(node.attrib["chars"]))
        slider.setValue(int(node.get("value", 0)))
        slider.setTickPosition(slider.TicksBelow if "ticks" in node.attrib else slider.NoTicks)
        return slider

    def list(self, node: Element) -> Widget:
        columns = int(node.attrib["columns"])
        tree = qt.QTreeWidget(headerHidden="header" not in node.attrib, rootIsDecorated=columns > 1)
        tree.setHeaderLabels([node.get("header", "")] * columns)
        tree.setFixedHeight(30 + 20 * len(node))
        for at, item in enumerate(node):
            row = qt.QTreeWidgetItem(tree, [item.get("text")] * columns)
            row.setIcon(0, icon(item))
            row.setSelected(at == int(node.get("value", 0)))
            if at % 2:
                qt.QTreeWidgetItem(row)
        return tree

    def separator(self, _node: Element) -> Widget:
        return qt.QFrame(frameShape=qt.QFrame.HLine, frameShadow=qt.QFrame.Sunken)

    def progress(self, node: Element) -> Widget:
        return qt.QProgressBar(value=int(node.get("value", 0)))

    def scrollbar(self, node: Element) -> Widget:
        return qt.QScrollBar(Qt.Horizontal, value=int(node.get("value", 0)))

    def image(self, node: Element) -> Widget:
        return qt.QLabel(pixmap=icon(node).pixmap(int(node.attrib["size"])))


def measured(node: Element, widget: Widget, part: Any, window: Widget) -> truth.Control:
    box: QRect = widget.rect()
    if node.tag == "tab":
        box = widget.tabRect(part)
    elif node.tag == "menuitem":
        box = widget.actionGeometry(part)
    elif node.tag == "spin":
        box.setRight(widget.lineEdit().geometry().right())
    box.translate(widget.mapTo(window, QPoint()))
    return truth.control(node, box.getRect(), node.tag in ("check", "radio"))


def darken(app: Any) -> None:
    palette = QPalette(QColor("#3a3d41"), QColor("#303236"))
    palette.setColor(QPalette.Base, QColor("#202225"))
    for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
        palette.setColor(role, QColor("#e6e6e6"))
        palette.setColor(QPalette.Disabled, role, QColor("#787878"))
    app.setPalette(palette)


def main() -> None:
    app = qt.QApplication([])
    style, _, dark = sys.argv[2].partition(":")
    if not app.setStyle(style):
        sys.exit(f"Qt has no style {style}")
    if dark:
        darken(app)
    for stem, layout in truth.windows():
        font = QFont(layout.get("font"))
        font.setPixelSize(int(layout.attrib["pixels"]))
        app.setFont(font)
        for switch in layout.iter("switch"):
            switch.tag = "check"
        builder = Builder(int(layout.attrib["gap"]))
        window = builder.build(layout)
        window.show()
        for menu in window.findChildren(qt.QMenu):
            menu.setVisible(not menu.isWindow())
        app.processEvents()
        window.resize(window.sizeHint())
        app.processEvents()
        picture = window.grab()
        picture.save(f"{stem}.png", quality=85)
        shown = [each for each in builder.controls if each[1].isVisible()]
        truth.write(stem, [measured(*each, window) for each in shown], picture.devicePixelRatio())
        window.close()


if __name__ == "__main__":
    main()
