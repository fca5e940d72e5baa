"""Opens an OOXML file with readers that share no code with Postern: read_document.py FILE.

Fails if anything in it refers to what is not there. Prints its text, its main type and its parts, as JSON.
"""

import json
import sys
import zipfile

import openpyxl
from docx.opc.package import OpcPackage
from docx.opc.part import PartFactory
from docx.parts.document import DocumentPart
from lxml import etree

path = sys.argv[1]
archive = zipfile.ZipFile(path)
assert archive.testzip() is None
for entry in etree.fromstring(archive.read("[Content_Types].xml")):
    assert entry.get("PartName", "/_rels/.rels")[1:] in archive.namelist(), entry.attrib

PartFactory.part_type_for["application/vnd.ms-word.document.macroEnabled.main+xml"] = DocumentPart
package, parts = OpcPackage.open(path), {}
for part in package.iter_parts():
    if part.content_type.endswith("xml"):
        tree = etree.fromstring(part.blob)
        for id in tree.xpath("//@*[contains(namespace-uri(), '/relationships')]"):
            assert not id or id in part.rels, f"{part.partname} refers to {id}"
        parts[part.partname[1:]] = etree.tostring(tree, encoding="unicode")
    else:
        parts[part.partname[1:]] = None
unreached = [name for name in archive.namelist() if name not in parts and not name.endswith((".rels", "].xml"))]
assert not unreached, unreached

main = package.main_document_part
if path.endswith(".xlsm"):
    text = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}
elif path.endswith(".docm"):
    text = [paragraph.text for paragraph in main.document.paragraphs]
else:
    text = list(etree.fromstring(main.related_parts["slide"].blob).xpath("//*[local-name() = 't']/text()"))
json.dump({"text": text, "type": main.content_type, "parts": parts}, sys.stdout)
