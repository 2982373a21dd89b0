package io.sluice.client;

import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** A JDK HTTP client for one replica, which starts when it is first needed and can be closed, on Java 17 too. */
final class Connections implements AutoCloseable {
    private final URI replica;
    private final @Nullable SSLContext tls;
    private final Duration connectTimeout;
    private final boolean mayWaitForDisk;
    private final ExecutorService threads = Threads.pool("sluice-http", 2);
    private @Nullable HttpClient http;
    private volatile @Nullable Thread selector;
    private boolean closed;

    Connections(URI replica, @Nullable SSLContext tls, Duration connectTimeout, boolean mayWaitForDisk) {
        this.replica = replica;
        this.tls = tls;
        this.connectTimeout = connectTimeout;
        this.mayWaitForDisk = mayWaitForDisk;
    }

    synchronized HttpClient http() {
        if (closed) {
            throw Transport.closed();
        } else if (http == null) {
            HttpClient.Builder builder = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .connectTimeout(connectTimeout)
                    .executor(this::execute);
            if (replica.getScheme().equalsIgnoreCase("http")) {
                // The JDK would load its default context, which takes longer than all the rest of a short command.
                builder.sslContext(new SSLContext(null, null, "none") {}).sslParameters(new SSLParameters());
            } else if (tls != null) {
                builder.sslContext(tls);
            }
            http = builder.build();
            selector = selectorOf(http);
        }
        return http;
    }

    /**
     * An answer is handled on the thread that read it, since a hop to another costs more than a lock's request. A caller's
     * thread still hands its request on, because looking up the replica's name can block.
     */
    private void execute(Runnable task) {
        if (!mayWaitForDisk && Thread.currentThread().equals(selector)) {
            task.run();
        } else {
            threads.execute(task);
        }
    }

    /** Java 17 has no method that closes a client, but interrupting this thread does it on every version. */
    private static @Nullable Thread selectorOf(HttpClient http) {
        String described = http.toString();
        String id = described.substring(described.lastIndexOf('(') + 1, described.length() - 1);
        String name = "HttpClient-" + id + "-SelectorManager";
        Thread[] all = new Thread[2 * Thread.activeCount() + 16];
        for (int i = Thread.enumerate(all) - 1; i >= 0; i--) {
            if (all[i].getName().equals(name)) {
                return all[i];
            }
        }
        return null;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (selector != null) {
            selector.interrupt();
            Threads.join(selector, Duration.ofSeconds(1));
        }
        threads.shutdown();
    }
}
