package io.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes .xlsx files from pieces of XML, so that a test can say exactly what a cell stores. */
public final class Workbook {
    public static final String TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

    private static final String MAIN = " xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\"";
    private static final String LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

    private final Map<String, Supplier<Stream<String>>> sheets = new LinkedHashMap<>();
    private Supplier<Stream<String>> sharedStrings = Stream::empty;
    private List<String> formats = List.of();
    private String settings = "";

    /** A row of cells that {@link #text} or {@link #number} made, or that are written out. */
    public static String row(String... cells) {
        return "<row>" + String.join("", cells) + "</row>";
    }

    public static String textRow(String... texts) {
        return row(Stream.of(texts).map(Workbook::text).toArray(String[]::new));
    }

    public static String text(String text) {
        return "<c t=\"inlineStr\"><is><t>" + text.replace("&", "&amp;").replace("<", "&lt;") + "</t></is></c>";
    }

    public static String shared(int index) {
        return "<c t=\"s\"><v>" + index + "</v></c>";
    }

    /** Style 0 is General, and the others are the {@link #formats} in order. */
    public static String number(String stored, int style) {
        return "<c s=\"" + style + "\"><v>" + stored + "</v></c>";
    }

    public Workbook sheet(String name, String... rows) {
        return sheet(name, () -> Stream.of(rows));
    }

    public Workbook sheet(String name, Supplier<Stream<String>> rows) {
        sheets.put(name, rows);
        return this;
    }

    /** Each is the XML within one {@code si} element. */
    public Workbook sharedStrings(Supplier<Stream<String>> strings) {
        sharedStrings = strings;
        return this;
    }

    public Workbook formats(String... codes) {
        formats = List.of(codes);
        return this;
    }

    /** XML for the workbook's own part, such as its {@code workbookPr}. */
    public Workbook settings(String xml) {
        settings = xml;
        return this;
    }

    public byte[] bytes() {
        return zip(parts());
    }

    public void writeTo(OutputStream out) {
        zip(parts(), out);
    }

    /** Each part by its name in the zip, in pieces. */
    public Map<String, Stream<String>> parts() {
        List<String> names = List.copyOf(sheets.keySet());
        Map<String, Stream<String>> parts = new LinkedHashMap<>();
        parts.put(
                "[Content_Types].xml",
                Stream.of("""
                <Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">\
                <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>""" + type("workbook", "sheet.main") + type("styles", "styles")
                        + type("strings", "sharedStrings") + each(names, i -> type("sheet" + i, "worksheet"))
                        + "</Types>"));
        parts.put("_rels/.rels", links(link("book", "officeDocument", "xl/workbook")));
        parts.put(
                "xl/_rels/workbook.xml.rels",
                links(link("styles", "styles", "styles")
                        + link("strings", "sharedStrings", "strings")
                        + each(names, i -> link("s" + i, "worksheet", "sheet" + i))));
        parts.put(
                "xl/workbook.xml",
                Stream.of("<workbook%s xmlns:r=\"%s\">%s<sheets>%s</sheets></workbook>"
                        .formatted(
                                MAIN,
                                LINKS,
                                settings,
                                each(
                                        names,
                                        i -> "<sheet name=\"%s\" sheetId=\"%d\" r:id=\"s%d\"/>"
                                                .formatted(names.get(i), i + 1, i)))));
        parts.put(
                "xl/styles.xml",
                Stream.of("<styleSheet%s><numFmts>%s</numFmts><cellXfs><xf/>%s</cellXfs></styleSheet>"
                        .formatted(
                                MAIN,
                                each(
                                        formats,
                                        i -> "<numFmt numFmtId=\"%d\" formatCode='%s'/>"
                                                .formatted(164 + i, formats.get(i))),
                                each(formats, i -> "<xf numFmtId=\"%d\"/>".formatted(164 + i)))));
        parts.put(
                "xl/strings.xml",
                within("<sst" + MAIN + ">", sharedStrings.get().map(xml -> "<si>" + xml + "</si>"), "</sst>"));
        for (int i = 0; i < names.size(); i++) {
            parts.put(
                    "xl/sheet" + i + ".xml",
                    within(
                            "<worksheet" + MAIN + "><sheetData>",
                            sheets.get(names.get(i)).get(),
                            "</sheetData></worksheet>"));
        }
        return parts;
    }

    public static byte[] zip(Map<String, Stream<String>> parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        zip(parts, bytes);
        return bytes.toByteArray();
    }

    private static void zip(Map<String, Stream<String>> parts, OutputStream out) {
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            zip.setLevel(Deflater.BEST_SPEED);
            for (Map.Entry<String, Stream<String>> part : parts.entrySet()) {
                ZipEntry entry = new ZipEntry(part.getKey());
                // A fixed time, so that a seeded test gets the same bytes on every run.
                entry.setTime(0);
                zip.putNextEntry(entry);
                for (var pieces = part.getValue().iterator(); pieces.hasNext(); ) {
                    zip.write(pieces.next().getBytes(UTF_8));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String type(String part, String type) {
        return "<Override PartName=\"/xl/%s.xml\" ContentType=\"application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml\"/>"
                .formatted(part, type);
    }

    private static String link(String id, String type, String target) {
        return "<Relationship Id=\"%s\" Type=\"%s/%s\" Target=\"%s.xml\"/>".formatted(id, LINKS, type, target);
    }

    private static Stream<String> links(String links) {
        return Stream.of("<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\">"
                + links + "</Relationships>");
    }

    private static String each(List<String> list, IntFunction<String> xml) {
        return IntStream.range(0, list.size()).mapToObj(xml).collect(Collectors.joining());
    }

    private static Stream<String> within(String start, Stream<String> content, String end) {
        return Stream.concat(Stream.concat(Stream.of(start), content), Stream.of(end));
    }
}
