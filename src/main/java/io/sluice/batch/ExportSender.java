package io.sluice.batch;

import io.sluice.batch.format.ScratchFiles;
import io.sluice.common.ErrorCode;
import io.sluice.common.LongWork;
import io.sluice.common.Problem;
import io.sluice.store.Disk;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Duration;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Sends an export so that a client can tell a truncated one from a whole one. In HTTP/1.1 it would lack its last chunk.
 * HTTP/1.0, which nginx speaks by default, has no chunks, so there it is written to disk first and sent with its
 * length.
 */
@Component
final class ExportSender {
    private static final int AT_ONCE = 64;
    private static final int BUFFER_BYTES = 32 * 1024;

    private final Disk disk;
    private final HeapPermits permits = new HeapPermits(
            AT_ONCE,
            Duration.ofSeconds(30),
            ErrorCode.TOO_MANY_EXPORTS,
            "Too many exports are under way. Try again shortly.");

    ExportSender(Disk disk) {
        this.disk = disk;
    }

    void send(
            HttpServletRequest request,
            HttpServletResponse response,
            String type,
            String fileName,
            StreamingResponseBody content)
            throws IOException {
        response.setContentType(type);
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + fileName + "\"");
        if (request.getMethod().equals("HEAD")) {
            // Sent now, as Tomcat would otherwise add a length of 0.
            response.flushBuffer();
            return;
        }
        try {
            sendWithPermit(request.getProtocol().equals("HTTP/1.1"), content, response);
        } catch (IOException | RuntimeException e) {
            if (!response.isCommitted()) {
                // Drops Content-Disposition, so that a browser does not save the error as the file.
                response.reset();
            }
            throw e;
        }
    }

    private void sendWithPermit(boolean chunked, StreamingResponseBody content, HttpServletResponse response)
            throws IOException {
        permits.take(1);
        try {
            LongWork.run(() -> {
                if (chunked) {
                    content.writeTo(response.getOutputStream());
                } else {
                    sendWithLength(content, response);
                }
            });
        } finally {
            permits.giveBack(1);
        }
    }

    private void sendWithLength(StreamingResponseBody content, HttpServletResponse response) throws IOException {
        try (FileChannel file = ScratchFiles.open(disk, "export")) {
            OutputStream out = new BufferedOutputStream(whileDiskHasRoom(file), BUFFER_BYTES);
            content.writeTo(out);
            out.flush();
            response.setContentLengthLong(file.size());
            Channels.newInputStream(file.position(0)).transferTo(response.getOutputStream());
        }
    }

    private OutputStream whileDiskHasRoom(FileChannel file) {
        return new FilterOutputStream(ScratchFiles.writer(file)) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (disk.isLow()) {
                    throw new Problem(
                            ErrorCode.DISK_LOW,
                            "Sluice's disk is nearly full, and an export over HTTP/1.0 needs room on it. Ask"
                                    + " over HTTP/1.1 (in nginx, proxy_http_version 1.1), or make room.");
                }
                out.write(bytes, offset, length);
            }
        };
    }
}
