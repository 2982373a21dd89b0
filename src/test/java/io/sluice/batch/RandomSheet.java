package io.sluice.batch;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.testing.Workbook;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A random table of payments, written in one of the ways in which people and spreadsheets write them. */
final class RandomSheet {
    record Payment(String account, String name, BigDecimal amount, String written) {}

    @SuppressWarnings("ArrayRecordComponent") // Files are only sent, never compared.
    record File(String type, String query, byte[] bytes) {}

    final List<Payment> payments = new ArrayList<>();
    final File file;

    private final Random random;
    private final List<String> columns = new ArrayList<>(List.of("Account", "Name", "Amount"));
    private final DecimalFormat amounts;
    private final StringBuilder query = new StringBuilder();

    RandomSheet(long seed) {
        // The first values of neighbouring seeds are alike, so the seed is spread first.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        int scale = pick(0, 2, 2, 3);
        Locale locale = pick(Locale.US, Locale.GERMANY, Locale.FRANCE, Locale.of("de", "CH"));
        amounts = new DecimalFormat(
                pick("0", "#,##0") + (scale == 0 ? "" : "." + pick("0", "#").repeat(scale)),
                DecimalFormatSymbols.getInstance(locale));
        for (int rows = 1 + random.nextInt(5); rows > 0; rows--) {
            BigDecimal amount = BigDecimal.valueOf(random.nextInt(-50, pick(100, 20_000, 900_000_000)), scale);
            String account = pick("00", "DE", "P-", "7") + random.nextInt(1_000);
            String name =
                    pick("Eva", "Zoë Müller", "Doe, Jane", "a;b", "O'Neil", "Disc 5\"", "\"Al\"", "Total", "x\ny", "");
            payments.add(new Payment(account, name, amount, amounts.format(amount)));
        }
        if (oneIn(3)) {
            columns.add(pick("Note", "Rate, net"));
        }
        Collections.shuffle(columns, random);
        if (oneIn(4)) {
            columns.addFirst("");
        }
        boolean workbook = oneIn(4);
        char mark = amounts.getDecimalFormatSymbols().getDecimalSeparator();
        String delimiter = pick(",", ";", "\t");
        // In a comma-separated file 1.250 is a fraction, so whoever means thousands has to say so.
        if (oneIn(4) || (!workbook && delimiter.equals(",") && mark == ',')) {
            query.append("&decimal=").append(mark);
        }
        List<List<String>> rows = rows();
        file = workbook ? workbook(rows) : csv(rows, delimiter);
    }

    private List<List<String>> rows() {
        List<List<String>> rows = new ArrayList<>();
        if (oneIn(3)) {
            rows.add(pick(
                    List.of("Payouts"),
                    List.of("Payouts, June"),
                    List.of("Run", "June", "Draft"),
                    List.of("Made by:", "Eva")));
        }
        if (oneIn(4)) {
            rows.add(List.of());
        }
        UnaryOperator<String> spelling = pick(name -> name, name -> name.toUpperCase(Locale.ROOT), name -> name + " ");
        rows.add(columns.stream().map(spelling).toList());
        IntStream.range(0, payments.size()).forEach(i -> rows.add(cells(payments.get(i), "" + i)));
        if (oneIn(4)) {
            BigDecimal sum = payments.stream().map(Payment::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
            // With no label, a total of one row or of nothing cannot be told from a payment.
            boolean needsLabel = payments.size() == 1 || sum.signum() == 0;
            rows.add(cells(new Payment(needsLabel ? "Total" : pick("Total", ""), "", sum, amounts.format(sum)), ""));
            query.append(pick("", "&totalsRow=true"));
        }
        return rows;
    }

    private List<String> cells(Payment payment, String index) {
        return columns.stream()
                .map(column -> switch (column) {
                    case "Account" -> payment.account();
                    case "Name" -> payment.name();
                    case "Amount" -> payment.written();
                    case "" -> index;
                    default -> index.isEmpty() ? "" : pick("", "paid late", "see; below");
                })
                .toList();
    }

    private File csv(List<List<String>> rows, String delimiter) {
        boolean quoteAll = oneIn(4);
        String between = delimiter + (oneIn(5) ? " " : "");
        String end = pick("", "", "", delimiter) + pick("\n", "\r\n");
        boolean padded = oneIn(2);
        String text = rows.stream()
                .map(row -> Stream.concat(
                                row.stream(),
                                Stream.generate(() -> "").limit(padded ? Math.max(0, columns.size() - row.size()) : 0))
                        .map(cell -> quoteAll || cell.contains(delimiter) || cell.contains("\"") || cell.contains("\n")
                                ? '"' + cell.replace("\"", "\"\"") + '"'
                                : cell)
                        .collect(joining(between, "", end)))
                .collect(joining());
        Charset windows = Charset.forName("windows-1252");
        Charset charset = pick(UTF_8, UTF_8, UTF_16LE, windows.newEncoder().canEncode(text) ? windows : UTF_8);
        boolean bom = charset.equals(UTF_16LE) || (charset.equals(UTF_8) && oneIn(3));
        query.append(charset.equals(windows) ? "&charset=windows-1252" : "");
        return new File(Batches.CSV, query.toString(), ((bom ? "\uFEFF" : "") + text).getBytes(charset));
    }

    private File workbook(List<List<String>> rows) {
        int amount = columns.indexOf("Amount");
        Stream<String> xml = rows.stream()
                .map(row -> Workbook.row(IntStream.range(0, row.size())
                        .mapToObj(i -> payments.stream()
                                .filter(payment ->
                                        i == amount && payment.written().equals(row.get(i)) && !oneIn(5))
                                .findFirst()
                                .map(payment ->
                                        Workbook.number("" + payment.amount().doubleValue(), 1))
                                .orElse(Workbook.text(row.get(i))))
                        .toArray(String[]::new)));
        byte[] bytes = new Workbook()
                .formats(pick("General", "#,##0.000"))
                .sheet("June", () -> xml)
                .bytes();
        return new File(Workbook.TYPE, query.toString(), bytes);
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
