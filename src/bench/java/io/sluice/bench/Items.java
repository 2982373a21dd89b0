package io.sluice.bench;

import io.sluice.testing.Workbook;

/** The items that batches are made of. */
final class Items {
    static final String CSV_HEADER = "id,account,amount,name";

    private Items() {}

    static String plain(int id) {
        return onAccount(id, id);
    }

    static String onAccount(int id, int account) {
        return "{\"id\":" + id + ",\"account\":\"A" + account + "\",\"amount\":\"12.50\"}";
    }

    /** Just within the limit of 256 KiB. */
    static String large(int id) {
        return "{\"id\":" + id + ",\"text\":\"" + "x".repeat(256 * 1024 - 64) + "\"}";
    }

    static String workbookRow(int id) {
        return Workbook.row(
                Workbook.number(Integer.toString(id), 0),
                Workbook.shared(2 * id),
                Workbook.number("12.5", 1),
                Workbook.shared(2 * id + 1));
    }

    /** The account and then the name of each {@link #workbookRow}. */
    static String sharedString(int index) {
        return "<t>"
                + (index % 2 == 0 ? "A" : "Jane Doe, of the long-established firm of Doe and Daughters, ".repeat(3))
                + index / 2 + "</t>";
    }

    static String csvRow(int id) {
        return id + ",A" + id + ",12.50,\"Doe, Jane\"";
    }
}
