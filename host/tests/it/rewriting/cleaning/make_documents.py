"""Writes documents with harmless active content into a folder: make_documents.py FOLDER MACRO_DOCUMENT.

The macros are those of MACRO_DOCUMENT. Each file shows the words "Quarterly figures".
"""

import io
import sys
import zipfile
from pathlib import Path

import docx
import openpyxl

folder, macros = Path(sys.argv[1]), zipfile.ZipFile(sys.argv[2]).read("word/vbaProject.bin")
OPEN, MICROSOFT = "http://schemas.openxmlformats.org", "http://schemas.microsoft.com/office/2006/relationships"
OFFICE, TYPE = f"{OPEN}/officeDocument/2006/relationships", "application/vnd.openxmlformats-officedocument"
R, MC = f'xmlns:r="{OFFICE}"', f'xmlns:mc="{OPEN}/markup-compatibility/2006"'
SHEET = f'xmlns="{OPEN}/spreadsheetml/2006/main" {R}'
OBJECT = macros[:8] + bytes(504)
PICTURE = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


class Package(dict):
    def __init__(self, document=None):
        self["[Content_Types].xml"] = f"""<Types xmlns="{OPEN}/package/2006/content-types">
            <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>""".encode()
        if document:
            document.save(saved := io.BytesIO())
            self.update((name, zipfile.ZipFile(saved).read(name)) for name in zipfile.ZipFile(saved).namelist())

    def replace(self, part, old, new):
        assert old.encode() in self[part], (part, old)
        self[part] = self[part].replace(old.encode(), new.encode(), 1)

    def insert(self, part, before, markup):
        self.replace(part, before, markup + before)

    def relate(self, source, id, kind, target, mode="Internal"):
        start, slash, name = source.rpartition("/")
        part, kind = f"{start}{slash}_rels/{name}.rels", kind if "/" in kind else f"{OFFICE}/{kind}"
        self.setdefault(part, f'<Relationships xmlns="{OPEN}/package/2006/relationships"></Relationships>'.encode())
        self.insert(part, "</Relationships>", f'<Relationship Id="{id}" Type="{kind}" Target="{target}" TargetMode="{mode}"/>')

    def add(self, source, id, kind, part, content_type, content):
        self[part] = content.encode() if isinstance(content, str) else content
        self.insert("[Content_Types].xml", "</Types>", f'<Override PartName="/{part}" ContentType="{content_type}"/>')
        self.relate(source, id, kind, f"/{part}")

    def add_macros(self, main):
        part = main.split("/")[0] + "/vbaProject.bin"
        self.add(main, "vba", f"{MICROSOFT}/vbaProject", part, "application/vnd.ms-office.vbaProject", macros)

    def add_object(self, source):
        part = source.split("/")[0] + "/embeddings/oleObject1.bin"
        self.add(source, "object", "oleObject", part, f"{TYPE}.oleObject", OBJECT)

    def add_chart(self, source, workbook):
        chart = f'<chartSpace xmlns="{OPEN}/drawingml/2006/chart" {R}><chart/><externalData r:id="data"/></chartSpace>'
        self.add(source, "chart", "chart", "word/charts/chart1.xml", f"{TYPE}.drawingml.chart+xml", chart)
        data = (folder / workbook).read_bytes()
        self.add("word/charts/chart1.xml", "data", "package", "word/embeddings/data.xlsx", f"{TYPE}.spreadsheetml.sheet", data)

    def save(self, name):
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for part, content in self.items():
                archive.writestr(part, content)


def workbooks():
    book, main, sheet = openpyxl.Workbook(), "xl/workbook.xml", "xl/worksheets/sheet1.xml"
    book.active.append(["Quarterly figures", "a|b", '=A1&"|"'])
    Package(book).save("plain.xlsx")
    book.active.append(["=[1]!Item", "=[2]Prices!A1+Sales[2]", "=notepad|'notes.txt'!A0"])
    package = Package(book)
    package.replace("[Content_Types].xml", f"{TYPE}.spreadsheetml.sheet.main", "application/vnd.ms-excel.sheet.macroEnabled.main")
    package.add_macros(main)
    package.add_object(sheet)
    embedded = f'<oleObject {R} progId="Package" shapeId="1025" r:id="object"/>'
    branches = f'<mc:Choice Requires="x14">{embedded}</mc:Choice><mc:Fallback>{embedded}</mc:Fallback>'
    package.insert(sheet, "</worksheet>", f"<oleObjects><mc:AlternateContent {MC}>{branches}</mc:AlternateContent></oleObjects>")
    cells = '<sheetData><row r="1"><c r="A1"><f>ALERT("Hello")</f></c></row></sheetData>'
    content = f'<m:macrosheet xmlns:m="http://schemas.microsoft.com/office/excel/2006/main" {SHEET}>{cells}</m:macrosheet>'
    package.add(main, "old", f"{MICROSOFT}/xlMacrosheet", "xl/macrosheets/sheet1.xml", "application/vnd.ms-excel.macrosheet+xml", content)
    for id, link in [("dde", '<ddeLink ddeService="notepad" ddeTopic="notes.txt"/>'), ("prices", '<externalBook r:id="path"/>')]:
        link = f"<externalLink {SHEET}>{link}</externalLink>"
        package.add(main, id, "externalLink", f"xl/externalLinks/{id}.xml", f"{TYPE}.spreadsheetml.externalLink+xml", link)
    package.relate("xl/externalLinks/prices.xml", "path", "externalLinkPath", "prices.xlsx", "External")
    links = f'<externalReferences {R}><externalReference r:id="dde"/><externalReference r:id="prices"/></externalReferences>'
    names = '<definedNames><definedName name="_xlnm.Auto_Open">Macro1!$A$1</definedName></definedNames>'
    package[main] = package[main].replace(b"<definedNames/>", b"").replace(b"<definedNames />", b"")
    package.replace(main, "</sheets>", f'<sheet {R} name="Macro1" sheetId="2" r:id="old"/></sheets>{links}{names}')
    package.save("active.xlsm")


def field(result, *instruction):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    pieces = "".join(f'<w:r><w:instrText xml:space="preserve">{piece}</w:instrText></w:r>' for piece in instruction)
    return f"<w:p>{mark('begin')}{pieces}{mark('separate')}<w:r><w:t>{result}</w:t></w:r>{mark('end')}</w:p>"


def texts():
    document, main = docx.Document(), "word/document.xml"
    document.add_paragraph("Quarterly figures")
    package = Package(document)
    package.insert(main, "<w:sectPr", field("Page 1", "PAGE"))
    package.relate("word/settings.xml", "local", "attachedTemplate", "file:///C:/Templates/Letter.dotx", "External")
    package.add_chart(main, "plain.xlsx")
    package.save("plain.docx")

    package = Package(document)
    package.replace("[Content_Types].xml", f"{TYPE}.wordprocessingml.document.main", "application/vnd.ms-word.document.macroEnabled.main")
    package.add_macros(main)
    package.add("word/vbaProject.bin", "data", f"{MICROSOFT}/wordVbaData", "word/vbaData.xml", "application/vnd.ms-word.vbaData+xml", "<a/>")
    package.add_object(main)
    package.add_chart(main, "active.xlsm")
    control = "word/activeX/activeX1.xml"
    package.add(main, "control", "control", control, "application/vnd.ms-office.activeX+xml", "<ocx/>")
    package.add(control, "state", f"{MICROSOFT}/activeXControlBinary", "word/activeX/activeX1.bin", "application/vnd.ms-office.activeX", "0")
    package.relate(main, "linked", "oleObject", "https://files.example/figures.xlsx", "External")
    objects = ['<o:OLEObject Type="Embed" r:id="object"/>', '<o:OLEObject Type="Link" r:id="linked"/>', '<w:control r:id="control"/>']
    body = "".join(f'<w:r><w:object><v:shape id="s{at}"/>{it}</w:object></w:r>' for at, it in enumerate(objects))
    simple = '<w:fldSimple w:instr="DDE notepad simple.txt"><w:r><w:t>Simple value</w:t></w:r></w:fldSimple>'
    fields = field("Last value", " DD", "EAUTO notepad ", "notes.txt") + field("Page 1", "PAGE")
    package.insert(main, "<w:sectPr", f"<w:p>{body}{simple}</w:p>{fields}")
    package.relate("word/settings.xml", "template", "attachedTemplate", "https://files.example/letter.dotm", "External")
    package.insert("word/settings.xml", "</w:settings>", f'<w:attachedTemplate {R} r:id="template"/>')
    package["word/settings.xml"] = package["word/settings.xml"].decode().replace("UTF-8", "UTF-16").encode("utf-16")
    package.save("active.docm")


def presentation():
    package, main, slide = Package(), "ppt/presentation.xml", "ppt/slides/slide1.xml"
    spaces = f'xmlns:p="{OPEN}/presentationml/2006/main" xmlns:a="{OPEN}/drawingml/2006/main" {R}'
    content = f'<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst></p:presentation>'
    package.add("", "main", "officeDocument", main, "application/vnd.ms-powerpoint.presentation.macroEnabled.main+xml", content)
    content = f"""<p:sld {spaces}><p:cSld><p:spTree>
        <p:sp><p:nvSpPr><p:cNvPr id="2" name="Title"><a:hlinkHover r:id="" action="ppaction://program"/></p:cNvPr>
          <p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr/>
          <p:txBody><a:bodyPr/><a:p><a:r><a:t>Quarterly figures</a:t></a:r></a:p></p:txBody></p:sp>
        <p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="3" name="Object"/></p:nvGraphicFramePr>
          <a:graphic><a:graphicData uri="{OPEN}/presentationml/2006/ole"><mc:AlternateContent {MC}>
            <mc:Choice Requires="v"><p:oleObj r:id="object"><p:embed/></p:oleObj></mc:Choice>
            <mc:Fallback><p:oleObj r:id="object"><p:embed/><p:pic>
              <p:nvPicPr><p:cNvPr id="0" name="Preview"/><p:cNvPicPr/><p:nvPr/></p:nvPicPr>
              <p:blipFill><a:blip r:embed="preview"/></p:blipFill><p:spPr/></p:pic></p:oleObj></mc:Fallback>
          </mc:AlternateContent></a:graphicData></a:graphic></p:graphicFrame></p:spTree></p:cSld></p:sld>"""
    package.add(main, "slide", "slide", slide, f"{TYPE}.presentationml.slide+xml", content)
    package.add(slide, "preview", "image", "ppt/media/image1.gif", "image/gif", PICTURE)
    package.add_macros(main)
    package.add_object(slide)
    package.save("active.pptm")


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


def revise(pdf, objects):
    """Appends a revision."""
    previous, table = f"/Prev {pdf.split()[-2]}" if pdf.endswith("%%EOF\n") else "", "xref\n0 1\n0000000000 65535 f \n"
    for number, value in objects.items():
        table += f"{number} 1\n{len(pdf):010} 00000 n \n"
        pdf += f"{number} 0 obj\n{value}\nendobj\n"
    return f"{pdf}{table}trailer\n<</Size {max(*objects, 5) + 1}/Root 1 0 R{previous}>>\nstartxref\n{len(pdf)}\n%%EOF\n"


def pdfs():
    catalogue = "<</Type/Catalog/Pages 2 0 R{}>>".format
    page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99.5]/Contents 4 0 R/Resources<</Font<</JS 5 0 R>>>>{}>>".format
    note = "<</Type/Annot/Rect[0 0 9 9]/Subtype{}>>".format
    objects = {1: catalogue(""), 2: "<</Type/Pages/Kids[3 0 R]/Count 1>>", 3: page("")}
    objects |= {4: stream("BT/JS 12 Tf 20 50 Td(Quarterly figures)Tj ET"), 5: "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
    plain = revise("%PDF-1.7\n", objects)
    (folder / "plain.pdf").write_text(plain)
    earlier = revise("%PDF-1.7\n", objects | {1: catalogue("/OpenAction<</S/JavaScript/JS(var hidden)>>")})
    (folder / "revised.pdf").write_text(revise(earlier, {1: catalogue("")}))
    names = "/Names<</JavaScript<</Names[(greeting)6 0 R]>>/EmbeddedFiles<</Names[(inner.pdf)8 0 R]>>>>"
    notes = [
        note("/Link/A<</S/URI/URI(https://kept.example/)/Next<</S/Launch/F(hidden.txt)>>>>"),
        note("/FileAttachment/FS 8 0 R"),
        note("/RichMedia/RichMediaContent<</Assets<</Names[(hidden)8 0 R]>>>>"),
    ]
    inner = plain.replace("Quarterly", "hidden   ")
    active = {
        1: catalogue(f"{names}/OpenAction 6 0 R/AcroForm<</Fields[]/XFA[(template)10 0 R]>>"),
        3: page(f"/Annots[{''.join(notes)}]/AA<</O<</S/J#61vaScript/JS(var hidden)>>>>"),
        6: "<</S/JavaScript/JS 7 0 R>>",
        7: stream("var hidden"),
        8: "<</Type/Filespec/F(inner.pdf)/EF<</F 9 0 R>>>>",
        # Its objects have the same numbers as the outer file's, and its length follows it.
        9: f"<</Length 11 0 R>>\nstream\n{inner}\nendstream",
        10: stream("<template><script>var hidden</script></template>"),
        11: len(inner),
    }
    (folder / "active.pdf").write_text(revise(plain, active))


workbooks()
texts()
presentation()
pdfs()
