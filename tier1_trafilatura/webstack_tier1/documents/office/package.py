"""An office file's parts, to be amended before anydoc reads them."""

import io
import posixpath
import re
import zipfile
from urllib.parse import unquote

from lxml import etree

Element = etree._Element

_PICTURE_OR_FILM = re.compile(r"(?:^|/)(?:media|Pictures)/")


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._changed: dict[str, bytes] = {}
        self.names = set(archive.namelist())

    def read(self, name: str) -> bytes:
        """Empty if there is no such part."""
        if name in self._changed:
            return self._changed[name]
        return self._archive.read(name) if name in self.names else b""

    def tree(self, name: str) -> Element:
        """An empty element if the part is missing or is not XML. anydoc then says what is wrong."""
        parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True, huge_tree=True)
        try:
            root = etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError:
            root = None
        return etree.Element("missing") if root is None else root

    def write(self, name: str, content: bytes | Element) -> None:
        if isinstance(content, bytes):
            self._changed[name] = content
        elif content.tag != "missing":
            self._changed[name] = etree.tostring(content, encoding="utf-8")

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """Each id to the last word of its type, and the name of its part. `name` is empty for the package."""
        folder = posixpath.dirname(name)
        return {
            each.get("Id", ""): (
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(each.get("Target", "")))).lstrip("/"),
            )
            for each in self.tree(relations_name(name)).iter("{*}Relationship")
        }

    def related(self, name: str, kind: str) -> str:
        return next((part for found, part in self.relations(name).values() if found == kind), "")

    def pack(self) -> bytes:
        with io.BytesIO() as packed:
            with zipfile.ZipFile(packed, "w") as archive:
                for name in dict.fromkeys([*self._archive.namelist(), *self._changed]):
                    archive.writestr(name, b"" if _PICTURE_OR_FILM.search(name) else self.read(name))
            return packed.getvalue()


def relations_name(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str | None:
    """In any namespace: strict and transitional files name theirs differently."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), None)


def relation_id(element: Element) -> str:
    return next((str(value) for key, value in element.items() if str(key).endswith("}id")), "")


def like(element: Element, name: str, text: str | None = None) -> Element:
    """A new element in the namespace of `element`."""
    made = etree.Element(element.tag[: element.tag.find("}") + 1] + name)
    made.text = text
    return made


def enclose(element: Element, before: str, after: str) -> None:
    """Around all that it holds."""
    element.text = before + (element.text or "")
    element.append(like(element, "span", after))


def put_text(element: Element, text: str = "") -> None:
    """In place of the element."""
    parent, before = element.getparent(), element.getprevious()
    if parent is None:
        return
    text += element.tail or ""
    if before is None:
        parent.text = (parent.text or "") + text
    else:
        before.tail = (before.tail or "") + text
    parent.remove(element)
