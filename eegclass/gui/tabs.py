"""The tabs, and under them a button for each page of the open tab."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QTabBar, QWidget

from eegclass.gui.preferences import restore_splitters
from eegclass.gui.session import Session
from eegclass.gui.views import COMPARE, GROUP, PAGES, TABS, Page
from eegclass.gui.views.view import View
from eegclass.gui.widgets import across, card, down, label, tip

PADDING, TIGHT_PADDING = 19, 15  # pixels that a page's button adds to its text
NOT_OF_A_GROUP = "This page shows one participant at a time. Choose someone on the left."


class Tabs(QWidget):
    """A view is made when its page is first opened. Each tab returns to its last page."""

    turned = Signal()

    def __init__(self, session: Session, banner: QWidget) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self.pages = {page.title: page for page in PAGES}
        self.views: dict[str, View] = {}
        self._last = {page.tab: page for page in reversed(self.pages.values())}
        self.page = self._last[COMPARE]
        self.bar, self.strip = QTabBar(expanding=False, usesScrollButtons=False), _Strip()
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in TABS:
            self.bar.addTab(title)
        refusal = label(NOT_OF_A_GROUP, "muted", wrap=True)
        refusal.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack, self._refusal = QStackedWidget(), card(refusal)
        self._stack.addWidget(self._refusal)
        self._top = across(self.strip, grow=self.strip)
        layout = down(self.bar, self._top, banner, self._stack, grow=self._stack)
        layout.setSpacing(4)
        self.setLayout(layout)
        self.bar.currentChanged.connect(self._on_tab)
        self.strip.currentRowChanged.connect(self._on_button)
        self._selection.changed.connect(self._follow_selection)
        self.show_page(COMPARE)

    @property
    def view(self) -> View:
        return self.views[self.page.title]

    def show_page(self, title: str) -> None:
        """By its own title, or by that of its tab."""
        left, self.page = self.page, self._last.get(title) or self.pages[title]
        self._last[self.page.tab] = page = self.page
        if page.title not in self.views:
            self.views[page.title] = view = page.view(self._session)
            self._stack.addWidget(view)
            self._top.addWidget(view.corner)
            restore_splitters(view)
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(TABS.index(page.tab))
        self.strip.offer([each for each in self.pages.values() if each.tab == page.tab], page)
        if page.tab == GROUP:
            self._selection.choose_group(True)
        elif left.tab == GROUP and not self._session.people.has_group:
            self._selection.choose_group(False)
        self._follow_selection()
        self.turned.emit()

    def _on_tab(self, number: int) -> None:
        self.show_page(TABS[number])

    def _on_button(self, number: int) -> None:
        self.show_page(self.strip.pages[number].title)

    def _follow_selection(self) -> None:
        if self.page.tab == GROUP and not self._selection.group:
            self.show_page(COMPARE)
        refused = self._selection.group and not self.view.of_group and self.page.tab != GROUP
        self._stack.setCurrentWidget(self._refusal if refused else self.view)
        for view in self.views.values():
            view.corner.setVisible(view is self.view and bool(view.corner.layout()))


class _Strip(QListWidget):
    """Crowded buttons get short titles and less padding. Then they wrap, so that none is hidden."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "strip")
        self.setAccessibleName("Pages")
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pages: list[Page] = []

    def offer(self, offered: list[Page], current: Page) -> None:
        with QSignalBlocker(self):
            if offered != self.pages:
                self.pages = offered
                self.clear()
                for page in offered:
                    item = QListWidgetItem(self)
                    item.setToolTip(tip(f"{page.title}. {page.about}" if page.about else ""))
                    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                self._fit()
            self.setCurrentRow(offered.index(current))

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        needed = sum(metrics.horizontalAdvance(page.title) + PADDING for page in self.pages)
        crowded = needed >= self.width()
        for number, page in enumerate(self.pages):
            text = (page.short or page.title) if crowded else page.title
            width = metrics.horizontalAdvance(text) + (TIGHT_PADDING if crowded else PADDING)
            self.item(number).setText(text)
            self.item(number).setSizeHint(QSize(width, metrics.height() + 10))
        self.doItemsLayout()
        self.scrollToTop()
        self.setFixedHeight(self.visualItemRect(self.item(self.count() - 1)).bottom() + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.count() and event.size().width() != event.oldSize().width():
            self._fit()
