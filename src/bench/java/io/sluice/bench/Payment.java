package io.sluice.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** An item as users really have them: its reference is in no order, and its text has accents and quotes. */
record Payment(String reference, String iban, String name, BigDecimal amount, String memo) {
    static final List<String> COLUMNS = List.of("reference", "iban", "name", "amount", "memo");

    private static final List<String> NAMES =
            List.of("Zoë Müller", "O'Brien & Sons", "José Núñez", "Lefèvre, Anaïs", "Søren Kjær", "Ann Lee");
    private static final Random RANDOM = new Random(1);

    /** No two calls give the same payments. */
    static List<Payment> some(int count) {
        return Stream.generate(Payment::next).limit(count).toList();
    }

    private static Payment next() {
        return new Payment(
                "P-" + new UUID(RANDOM.nextLong(), RANDOM.nextLong()),
                "DE" + RANDOM.nextLong(100_000_000_000_000_000L, 999_999_999_999_999_999L),
                NAMES.get(RANDOM.nextInt(NAMES.size())),
                BigDecimal.valueOf(RANDOM.nextInt(1, 500_000), 2),
                "Invoice " + RANDOM.nextInt(1_000_000) + " for <services> in May,".repeat(RANDOM.nextInt(6)));
    }

    String json() {
        return "{\"reference\":\"" + reference + "\",\"iban\":\"" + iban + "\",\"name\":\"" + name + "\",\"amount\":\""
                + amount + "\",\"memo\":\"" + memo + "\"}";
    }

    String csv() {
        return reference + "," + iban + ",\"" + name + "\"," + amount + ",\"" + memo + '"';
    }

    static Stream<String> csvLines(List<Payment> payments) {
        return Stream.concat(
                Stream.of(String.join(",", COLUMNS)), payments.stream().map(Payment::csv));
    }
}
