package io.sluice.batch;

import io.sluice.common.Page;
import io.sluice.common.Require;
import io.sluice.json.Json;
import io.sluice.queue.Item;
import io.sluice.queue.ItemPages;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds text in items and their outputs, whatever its letter case and however JSON has escaped it. */
final class TextSearch {
    /**
     * One page of results comes from at most this many reads, so that a request ends soon and holds no read open for
     * long.
     */
    private static final int MOST_READS = 50;

    private static final int ITEMS_A_READ = 1_000;

    private final String sought;

    interface Pages {
        Page<Item> after(@Nullable String cursor, int limit);
    }

    TextSearch(String text) {
        sought = Require.label("q", text, 200).toLowerCase(Locale.ROOT);
    }

    Page<Item> page(Pages all, @Nullable String after, int limit) {
        List<Item> found = new ArrayList<>();
        int bytes = 0;
        String next = after;
        for (int reads = 0; reads == 0 || (next != null && reads < MOST_READS); reads++) {
            Page<Item> page = all.after(next, ITEMS_A_READ);
            for (Item item : page.entries()) {
                if (isIn(item.item()) || isIn(item.output())) {
                    if (found.size() == limit || bytes >= ItemPages.PAGE_BYTES) {
                        return new Page<>(found, Integer.toString(item.index() - 1));
                    }
                    found.add(item);
                    bytes += item.bytes();
                }
            }
            next = page.next();
        }
        return new Page<>(found, next);
    }

    private boolean isIn(@Nullable Json value) {
        return value != null
                && unescaped(value.toString()).toLowerCase(Locale.ROOT).contains(sought);
    }

    /** The JSON is valid, so every backslash begins a whole escape. */
    private static String unescaped(String json) {
        if (json.indexOf('\\') < 0) {
            return json;
        }
        StringBuilder text = new StringBuilder(json.length());
        for (int at = 0; at < json.length(); ) {
            char c = json.charAt(at++);
            if (c != '\\') {
                text.append(c);
            } else if (json.charAt(at) == 'u') {
                text.append((char) HexFormat.fromHexDigits(json, at + 1, at + 5));
                at += 5;
            } else {
                char escaped = json.charAt(at++);
                int control = "bfnrt".indexOf(escaped);
                text.append(control < 0 ? escaped : "\b\f\n\r\t".charAt(control));
            }
        }
        return text.toString();
    }
}
