"""PDF and office files, made on the spot."""

import io
import zipfile

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


def text(x, y, words, size=11, font="plain"):
    """Drawing commands for one line, placed in points from the lower left of a letter page."""
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def lines(x, y, texts, **style):
    return "".join(text(x, y - 14 * index, line, **style) for index, line in enumerate(texts))


def pdf(*pages, info="", trailer="", annotations="", form=""):
    """Each page is drawing commands. `info` holds entries such as `/Title (Tides)`.

    `form` is the commands of a form object, which `/form Do` draws and `annotations` call `FORM`.
    """
    fonts = " ".join(
        f"/{key} <</Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type /Catalog /Pages 2 0 R>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>",
        f"<<{info}>>",
    ]
    form_reference = f"{4 + 2 * len(pages)} 0 R"
    resources = f"/Font <<{fonts}>>" + f" /XObject <</form {form_reference}>>" * bool(form)
    extras = f"/Annots [{annotations.replace('FORM', form_reference)}] " * bool(annotations)
    for commands in pages:
        objects += [
            f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources <<{resources}>> "
            f"{extras}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(commands)}>>\nstream\n{commands}\nendstream",
        ]
    if form:
        entries = f"/Subtype /Form /BBox [0 0 612 792] /Resources <</Font <<{fonts}>>>> /Length {len(form)}"
        objects.append(f"<<{entries}>>\nstream\n{form}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    ending = f"trailer\n<</Size {size} /Root 1 0 R /Info 3 0 R {trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{ending}".encode("cp1252")


def _page(commands):
    import pypdfium2  # The mesh's stand-ins use this module with the standard library alone.

    return pypdfium2.PdfDocument(pdf(commands))[0]


def scan(commands, scale=2):
    """Drawing commands for a picture of such a page, with no text layer."""
    bitmap = _page(commands).render(scale=scale, grayscale=True)
    header = f"/W {bitmap.stride} /H {bitmap.height} /BPC 8 /CS /G /F /AHx"
    return f"q 612 0 0 792 0 0 cm BI {header} ID {bytes(bitmap.buffer).hex()}> EI Q\n"


def archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as packed:
        for name, content in members.items():
            packed.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_CREDITS = "<dc:title>Tide tables</dc:title><dc:creator>Harbour Office</dc:creator>"


def _relations(kind, target):
    return (
        f'<Relationships xmlns="{_OOXML}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{_RELATION}/{kind}" Target="{target}"/></Relationships>'
    )


def _ooxml(kind, parts):
    main = next(iter(parts))
    types = (
        f'<Types xmlns="{_OOXML}/package/2006/content-types"><Override PartName="/{main}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{kind}.main+xml"/></Types>'
    )
    package = {
        "[Content_Types].xml": types,
        "_rels/.rels": _relations("officeDocument", main),
        "docProps/core.xml": f"<coreProperties {_DUBLIN_CORE}>{_CREDITS}</coreProperties>",
    }
    return archive(package | parts)


def docx(words):
    body = f"<w:body><w:p><w:r><w:t>{words}</w:t></w:r></w:p></w:body>"
    document = f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main">{body}</w:document>'
    return _ooxml("wordprocessingml.document", {"word/document.xml": document})


def xlsx(words):
    names = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATION}"'
    row = f'<row r="1"><c r="A1" t="inlineStr"><is><t>{words}</t></is></c><c r="B1"><v>4.2</v></c></row>'
    sheets = '<sheets><sheet name="Tides" sheetId="1" r:id="r1"/></sheets>'
    parts = {
        "xl/workbook.xml": f"<workbook {names}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": _relations("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet {names}><sheetData>{row}</sheetData></worksheet>",
    }
    return _ooxml("spreadsheetml.sheet", parts)


def pptx(words):
    names = f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main"'
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody></p:sp>"
    slides = f'<p:sldIdLst><p:sldId xmlns:r="{_RELATION}" id="256" r:id="r1"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {names}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations("slide", "slides/slide1.xml"),
        "ppt/slides/slide1.xml": f"<p:sld {names}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>",
    }
    return _ooxml("presentationml.presentation", parts)


def odt(words):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text")
    )
    body = f"<office:body><office:text><text:p>{words}</text:p></office:text></office:body>"
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
            "meta.xml": f"<meta {_DUBLIN_CORE}>{_CREDITS}</meta>",
        }
    )


def epub(words):
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
            f"<metadata {_DUBLIN_CORE}>{_CREDITS}</metadata>"
            '<manifest><item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="one"/></spine></package>',
            "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{words}</p></body></html>',
        }
    )


def rtf(words):
    return rf"{{\rtf1\ansi {words}\par}}".encode()


def workbook(rows):
    """One sheet, from its `<row>` elements."""
    parts = _members(xlsx(""))
    sheet = f'<worksheet xmlns="{_OOXML}/spreadsheetml/2006/main"><sheetData>{rows}</sheetData></worksheet>'
    return archive(parts | {"xl/worksheets/sheet1.xml": sheet})


def _members(body):
    with zipfile.ZipFile(io.BytesIO(body)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def picture(commands, kind="PNG"):
    """The top of such a page, as an image file."""
    buffer = io.BytesIO()
    _page(commands).render(crop=(0, 500, 0, 0)).to_pil().save(buffer, kind)
    return buffer.getvalue()


def outlined(x, y, words, size=40):
    """Drawing commands for letters as shapes, with no text at all."""
    from PIL import ImageFont

    font = ImageFont.load_default(size)
    mask = font.getmask(words)
    width, height = mask.size
    dots = (
        f"{x + across} {y - down} 1 1 re "
        for down in range(height)
        for across in range(width)
        if mask.getpixel((across, down)) > 127
    )
    return "".join(dots) + "f\n"
