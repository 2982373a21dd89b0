package io.sluice.bench;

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

    static String csvRow(int id) {
        return id + ",A" + id + ",12.50,\"Doe, Jane\"";
    }
}
