package io.sluice.batch.format.workbook;

import static io.sluice.batch.format.Refusals.quoted;

import io.sluice.batch.format.ReadingRules;
import io.sluice.batch.format.ScratchFiles;
import io.sluice.batch.format.Sheet;
import io.sluice.batch.format.SheetReader;
import io.sluice.batch.format.Spool;
import io.sluice.common.Problem;
import io.sluice.common.Text;
import io.sluice.store.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.xssf.eventusermodel.XSSFReader;
import org.apache.poi.xssf.usermodel.XSSFRelation;
import org.jspecify.annotations.Nullable;

/** Reads the rows of an .xlsx workbook as items. POI finds its parts, and each is then streamed. */
public final class WorkbookFile {
    private static final int MOST_SHEETS = 1_000;
    private static final int SHEETS_SHOWN = 20;

    private record Tab(String name, PackagePart part) {}

    private WorkbookFile() {}

    public static Sheet read(InputStream body, ReadingRules rules, Disk disk, Spool items) throws IOException {
        try (FileChannel file = ScratchFiles.open(disk, "workbook");
                Arena arena = Arena.ofConfined()) {
            save(body, file, disk);
            try (Archive archive = opening(() -> new Archive(file))) {
                OPCPackage parts = opening(() -> OPCPackage.open(archive));
                XSSFReader book = opening(() -> new XSSFReader(parts, true));
                CellValues values = values(book, strings(parts, disk, arena), opening(() -> styles(parts)));
                Tab tab = choose(opening(() -> tabs(book)), rules.sheet(), values);
                try (SheetRows rows = rows(tab, values)) {
                    return SheetReader.readWorkbook(rows, rules, items).inTab(tab.name());
                }
            }
        }
    }

    /** A zip file has its directory at the end, so none of it can be read until all has arrived. */
    private static void save(InputStream body, FileChannel file, Disk disk) throws IOException {
        OutputStream out = ScratchFiles.writer(file);
        for (byte[] piece = body.readNBytes(64 * 1024); piece.length > 0; piece = body.readNBytes(64 * 1024)) {
            disk.requireRoom();
            out.write(piece, 0, piece.length);
        }
    }

    private static SharedStrings strings(OPCPackage parts, Disk disk, Arena arena) throws IOException {
        PackagePart part = opening(() -> ofType(parts, XSSFRelation.SHARED_STRINGS)).stream()
                .findFirst()
                .orElse(null);
        return part == null ? SharedStrings.NONE : SharedStrings.read(opening(part::getInputStream), disk, arena);
    }

    private static List<CellFormat> styles(OPCPackage parts) throws IOException {
        List<PackagePart> found = ofType(parts, XSSFRelation.STYLES);
        return found.isEmpty() ? List.of() : Styles.read(found.getFirst().getInputStream());
    }

    private static List<PackagePart> ofType(OPCPackage parts, XSSFRelation type) {
        return parts.getPartsByContentType(type.getContentType());
    }

    /** Also counts the sheets, before POI keeps a list of them. */
    private static CellValues values(XSSFReader book, SharedStrings strings, List<CellFormat> styles)
            throws IOException {
        boolean from1904 = false;
        boolean uncalculated = false;
        int sheets = 0;
        try (XmlPart xml = new XmlPart(opening(book::getWorkbookData))) {
            for (String name = xml.nextElement(); name != null; name = xml.nextElement()) {
                from1904 |= name.equals("workbookPr") && xml.flag("date1904");
                uncalculated |= name.equals("calcPr") && xml.flag("fullCalcOnLoad");
                if (name.equalsIgnoreCase("sheet")
                        && (++sheets > MOST_SHEETS
                                || String.valueOf(xml.attribute("name")).length() > 200)) {
                    throw Archive.tooLarge();
                }
            }
        }
        return new CellValues(strings, styles, from1904, uncalculated);
    }

    private static List<Tab> tabs(XSSFReader book) throws Exception {
        List<Tab> tabs = new ArrayList<>();
        XSSFReader.SheetIterator sheets = book.getSheetIterator();
        while (sheets.hasNext()) {
            sheets.next().close();
            tabs.add(new Tab(String.valueOf(sheets.getSheetName()), sheets.getSheetPart()));
        }
        return tabs;
    }

    private static Tab choose(List<Tab> tabs, @Nullable String wanted, CellValues values) throws IOException {
        if (wanted != null) {
            return Stream.concat(
                            tabs.stream().filter(tab -> tab.name().equals(wanted)),
                            tabs.stream().filter(tab -> tab.name().strip().equalsIgnoreCase(wanted.strip())))
                    .findFirst()
                    .orElseThrow(
                            () -> Problem.badRequest("The workbook has no sheet %s, only %s. Name one with ?sheet=."
                                            .formatted(quoted(wanted), names(tabs)))
                                    .offering(options(tabs)));
        }
        List<Tab> filled = new ArrayList<>();
        for (Tab tab : tabs) {
            if (isFilled(tab, values)) {
                filled.add(tab);
            }
        }
        if (filled.isEmpty()) {
            throw Problem.badRequest("The workbook is empty. It needs a header row, and a row for each item.");
        } else if (filled.size() > 1) {
            throw Problem.badRequest("The workbook has several filled sheets: %s. Name the one to send with ?sheet=."
                            .formatted(names(filled)))
                    .offering(options(filled));
        }
        return filled.getFirst();
    }

    private static String[] options(List<Tab> tabs) {
        return tabs.stream()
                .limit(SHEETS_SHOWN)
                .map(tab -> "sheet=" + Text.line(tab.name(), 200))
                .toArray(String[]::new);
    }

    private static boolean isFilled(Tab tab, CellValues values) throws IOException {
        try (SheetRows rows = rows(tab, values)) {
            return rows.next() != null;
        } catch (Problem refusal) {
            // A sheet whose first row is refused has something in it, though it may not be the one to read.
            if (refusal.members().containsKey("line")) {
                return true;
            }
            throw refusal;
        }
    }

    private static SheetRows rows(Tab tab, CellValues values) {
        return new SheetRows(opening(tab.part()::getInputStream), values);
    }

    private static String names(List<Tab> tabs) {
        return quoted(tabs.stream().map(Tab::name).toList(), SHEETS_SHOWN);
    }

    /** POI and the zip library answer a damaged file with exceptions of many kinds, checked and unchecked. */
    private static <T> T opening(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw unreadable(e);
        }
    }

    static Problem unreadable(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Problem refusal) {
                return refusal;
            }
        }
        return Problem.badRequest(
                "The file is not a whole .xlsx workbook: it is cut short, damaged, or of another kind,"
                        + " such as .ods or .xlsb. Save it again as .xlsx or CSV. With curl, use --data-binary.");
    }
}
