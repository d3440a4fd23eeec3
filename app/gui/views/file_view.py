"""What a file says of itself: the main facts, what its history shows, who signed it, and every tag."""

from PIL import Image
from PySide6.QtCore import QUrl
from PySide6.QtGui import QShowEvent, QTextDocument
from PySide6.QtWidgets import QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from ganscope.app.file_facts import embedded_thumbnail, file_facts, history, signing_chain, tag_rows
from ganscope.app.gui.kit import text
from ganscope.app.gui.kit.background import Background
from ganscope.app.gui.kit.controls import Segments, text_field
from ganscope.app.gui.kit.layout import column, row
from ganscope.app.gui.kit.plots import fitted, to_pixmap
from ganscope.app.gui.views.loading import Loaded
from ganscope.engines.record import Record

Tag = tuple[str, str, str]
_CAUTION = "Anyone can write or remove metadata. None of it affects the score."
_THUMBNAIL_SIDE = 180
_LONGEST_CELL, _LONGEST_TIP = 300, 3000


class FileView(QWidget):
    """Works only while it is on screen, so that it slows no one who steps through files."""

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._background = background
        self._record: Record | None = None
        self._loaded: Loaded | None = None
        self._tags: list[Tag] = []
        self.summary, self.tags = text.TextPage("File"), QTreeWidget()
        self.tags.setAccessibleName("Tags")
        self.tags.setHeaderLabels(["Group", "Tag", "Value"])
        self.tags.setRootIsDecorated(False)
        self.tags.setUniformRowHeights(True)
        self.tags.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.tags.setColumnWidth(1, 160)
        self._pages = QStackedWidget()
        self.which = Segments()
        for name, title, page in (("summary", "Summary", self.summary), ("tags", "Every tag", self.tags)):
            self.which.add(name, title, title)
            self._pages.addWidget(page)
        self.which.clicked.connect(self._turn_to)
        self.search = text_field("Search the metadata", "Search the metadata")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._search)
        controls = row(self.which, self.search, grow=self.search)
        controls.setContentsMargins(8, 8, 8, 0)
        column(controls, self._pages, parent=self, grow=self._pages, gap=2)
        self._turn_to("summary")

    def show_file(self, record: Record | None, loaded: Loaded | None = None) -> None:
        """The record holds the main tags. The picture's own bytes add the rest, and the embedded thumbnail."""
        self._record, self._loaded = record, loaded
        self._background.forget("tags")
        if not (record and self.isVisible()):
            self.summary.clear()
            self.tags.clear()
            self._tags = []
        elif loaded and (data := loaded.preview.data):
            self._background.run(
                "tags", lambda: (tag_rows(record, data), embedded_thumbnail(data)), lambda read: self._show(*read)
            )
        else:
            self._show(tag_rows(record), None)

    def showEvent(self, _: QShowEvent) -> None:
        self.show_file(self._record, self._loaded)

    def _show(self, tags: list[Tag], thumbnail: Image.Image | None) -> None:
        record = self._record
        assert record
        parts = []
        if findings := history(record):
            parts += [text.heading("What its history shows"), text.bullets(findings)]
        parts.append(text.facts(file_facts(record)))
        if thumbnail and self._loaded:
            pair = self._side_by_side({"Embedded thumbnail": thumbnail, "The picture": self._loaded.overview})
            parts.insert(len(parts) - 1 if record.provenance.thumbnail == "differs" else len(parts), pair)
        if chain := signing_chain(record):
            parts += [text.heading("Edits and signers, oldest first"), text.facts(chain)]
        self.summary.setHtml("".join(parts) + f"<p><i>{_CAUTION}</i></p>")
        self._tags = tags
        self._list_tags()

    def _side_by_side(self, pictures: dict[str, Image.Image]) -> str:
        ratio, cells = self.devicePixelRatioF(), []
        for number, (caption, picture) in enumerate(pictures.items()):
            name, pixmap = f"picture-{number}", fitted(to_pixmap(picture), _THUMBNAIL_SIDE, _THUMBNAIL_SIDE, ratio)
            self.summary.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), pixmap)
            cells.append(f"<td width='50%'><b>{caption}</b><br><img src='{name}'></td>")
        return f"<table width='100%' cellpadding='3'><tr>{''.join(cells)}</tr></table>"

    def _search(self) -> None:
        self._turn_to("tags")
        self._list_tags()

    def _list_tags(self) -> None:
        wanted = self.search.text().casefold()
        self.tags.clear()
        for group, name, value in self._tags:
            if wanted in f"{group} {name} {value}".casefold():
                entry = QTreeWidgetItem(self.tags, [group, name, " ".join(value[:_LONGEST_CELL].split())])
                entry.setToolTip(2, text.paragraph(value[:_LONGEST_TIP]))

    def _turn_to(self, name: str) -> None:
        self.which.show_value(name)
        self._pages.setCurrentWidget(self.tags if name == "tags" else self.summary)
