package io.sluice.function.http.client;

import io.sluice.function.Slot;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/** Reads the body of one answer and undoes its compression. Neither form of it may pass the same bound on size. */
final class BodyReader {
    private static final int SMALL_BODY = 2048;
    private static final byte[] EMPTY = new byte[0];

    /** Other values are ignored, since some backends put a charset or "none" in Content-Encoding. */
    private static final Pattern COMPRESSION = Pattern.compile("gzip|deflate|\\bbr\\b|zstd|compress");

    private final ClassicHttpResponse response;
    private final int mostBytes;
    private final Slot slot;
    private final @Nullable String compression;
    private boolean hasRoom;

    BodyReader(ClassicHttpResponse response, int mostBytes, Slot slot) {
        this.response = response;
        this.mostBytes = mostBytes;
        this.slot = slot;
        Header header = response.getFirstHeader(HttpHeaders.CONTENT_ENCODING);
        String coding = header == null ? null : header.getValue().toLowerCase(Locale.ROOT);
        compression = coding != null && COMPRESSION.matcher(coding).find() ? coding : null;
    }

    /** The body as it was sent. A large one stays in the socket until the heap has room for it. */
    byte[] read() throws IOException {
        HttpEntity entity = response.getEntity();
        if (entity == null) {
            return EMPTY;
        }
        long length = entity.getContentLength();
        int wanted = length < 0 ? mostBytes : (int) Math.min(length, mostBytes);
        InputStream body = entity.getContent();
        byte[] beginning = body.readNBytes(Math.min(wanted, SMALL_BODY));
        if (beginning.length < SMALL_BODY || wanted == SMALL_BODY) {
            return beginning;
        }
        awaitRoom(compression == null ? wanted : mostBytes);
        return new SequenceInputStream(new ByteArrayInputStream(beginning), body).readNBytes(wanted);
    }

    /** Of a corrupt body nothing is kept, since even its beginning may be wrong. */
    BackendAnswer decode(byte[] sent) throws IOException {
        boolean allRead = sent.length < mostBytes;
        if (compression == null || sent.length == 0) {
            return new BackendAnswer(response, sent, allRead);
        }
        ByteArrayOutputStream decoded = new ByteArrayOutputStream();
        // Some backends send "deflate" without the zlib header, whose low four bits are always 8.
        try (Inflater inflater = new Inflater((sent[0] & 0x0F) != 8);
                InputStream body = decoder(compression, new ByteArrayInputStream(sent), inflater)) {
            byte[] piece = new byte[SMALL_BODY];
            int count;
            while (decoded.size() < mostBytes
                    && (count = body.read(piece, 0, Math.min(piece.length, mostBytes - decoded.size()))) > 0) {
                decoded.write(piece, 0, count);
                if (decoded.size() > SMALL_BODY) {
                    awaitRoom(mostBytes);
                }
            }
            boolean whole = allRead && decoded.size() < mostBytes && !inflater.needsDictionary();
            return new BackendAnswer(response, decoded.toByteArray(), whole);
        } catch (EOFException e) {
            return new BackendAnswer(response, allRead ? EMPTY : decoded.toByteArray(), false);
        } catch (ZipException e) {
            return new BackendAnswer(response, EMPTY, false);
        }
    }

    private static InputStream decoder(String compression, InputStream sent, Inflater inflater) throws IOException {
        return switch (compression) {
            case "gzip", "x-gzip" -> new GZIPInputStream(sent);
            case "deflate" -> new InflaterInputStream(sent, inflater);
            default -> throw new ZipException(compression);
        };
    }

    private void awaitRoom(int bytes) throws InterruptedIOException {
        try {
            if (!hasRoom) {
                slot.awaitRoom(bytes);
                hasRoom = true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
