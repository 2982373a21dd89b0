package io.sluice.batch.format.workbook;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.poi.ss.usermodel.BuiltinFormats;

/** Reads the number format of each of a workbook's styles. POI's own table would hold all of their XML in memory. */
final class Styles {
    /** Well above what Excel itself allows. */
    private static final int MOST_STYLES = 200_000;

    private static final int MOST_FORMATS = 5_000;
    private static final int LONGEST_FORMAT = 500;

    private Styles() {}

    /** The formats, by the number that a cell gives as its style. */
    static List<CellFormat> read(InputStream part) throws IOException {
        Map<Integer, CellFormat> formats = new HashMap<>();
        List<CellFormat> styles = new ArrayList<>();
        try (XmlPart xml = new XmlPart(part)) {
            for (String list = xml.nextElement(); list != null; list = xml.nextElement()) {
                if (list.equals("numFmts")) {
                    readFormats(xml, formats);
                } else if (list.equals("cellXfs")) {
                    readStyles(xml, formats, styles);
                }
            }
        }
        return styles;
    }

    private static void readFormats(XmlPart xml, Map<Integer, CellFormat> formats) {
        for (int count = formats.size(); xml.nextWithin("numFmts") != null; count++) {
            String code = requireNonNullElse(xml.attribute("formatCode"), "");
            if (count > MOST_FORMATS || code.length() > LONGEST_FORMAT) {
                throw Archive.tooLarge();
            }
            formats.computeIfAbsent(formatId(xml), id -> CellFormat.of(id, code));
        }
    }

    private static void readStyles(XmlPart xml, Map<Integer, CellFormat> formats, List<CellFormat> styles) {
        for (String name = xml.nextWithin("cellXfs"); name != null; name = xml.nextWithin("cellXfs")) {
            if (name.equals("xf")) {
                styles.add(formats.computeIfAbsent(formatId(xml), Styles::builtIn));
            }
            if (styles.size() > MOST_STYLES || formats.size() > MOST_FORMATS) {
                throw Archive.tooLarge();
            }
        }
    }

    private static CellFormat builtIn(int id) {
        String code = BuiltinFormats.getBuiltinFormat(id);
        return CellFormat.of(id, code == null || code.startsWith("reserved") ? "" : code);
    }

    private static int formatId(XmlPart xml) {
        return Integer.parseInt(requireNonNullElse(xml.attribute("numFmtId"), "0"));
    }
}
