package io.sluice.client;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some of a batch's items in input order, from {@link Batches#items}. Nothing is fetched until they are read. */
public final class Items {
    /** Sluice lets a page or export wait this long for its turn. */
    private static final Duration LONGEST_QUEUEING = Duration.ofSeconds(30);

    private final Transport transport;
    private final String path;
    private final List<Item.State> states;
    private final @Nullable String text;

    Items(Transport transport, String path, List<Item.State> states, @Nullable String text) {
        this.transport = transport;
        this.path = path;
        this.states = states;
        this.text = text;
    }

    /** Only those with this text in their value or output, in any letter case. */
    public Items containing(String text) {
        return new Items(transport, path, states, text);
    }

    /** Fetches each page when it is reached, so any number of items takes little memory. */
    public Stream<Item> stream() {
        return transport.list(this::request, "items", Item::new);
    }

    /** As {@link #exportCsv(OutputStream, String, boolean)}, with commas and no byte-order mark. */
    public void exportCsv(OutputStream out) {
        exportCsv(out, ",", false);
    }

    /**
     * Writes them as CSV, and leaves the stream open. Nothing is written until the whole export has arrived.
     *
     * @param delimiter one character, or {@code tab}
     * @param bom whether to begin with a byte-order mark, for Excel
     */
    public void exportCsv(OutputStream out, String delimiter, boolean bom) {
        export(request().query("delimiter", delimiter).query("bom", bom).download("text/csv"), out);
    }

    /** As {@link #exportCsv}, with one line of JSON for each item. */
    public void exportNdjson(OutputStream out) {
        export(request().download("application/x-ndjson"), out);
    }

    private void export(Request request, OutputStream out) {
        Answer answer = transport.answer(request.mayTake(LONGEST_QUEUEING));
        try (Spool whole = answer.download()) {
            if (whole == null) {
                throw answer.refusal();
            }
            whole.input().transferTo(out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Request request() {
        String names = states.stream().map(Item.State::apiName).collect(Collectors.joining(","));
        return Request.get(path).query("state", names.isEmpty() ? null : names).query("q", text);
    }
}
