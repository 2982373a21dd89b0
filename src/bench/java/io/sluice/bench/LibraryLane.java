package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.StringEntity;

/** What the job libraries have in common. They run in this JVM, as in an application, so submitting costs no HTTP. */
abstract class LibraryLane implements Deployment.Lane {
    static final int DATABASE_CONNECTIONS = 32;

    final HikariDataSource database = new HikariDataSource();

    private final Map<String, CompletableFuture<Void>> unfinished = new ConcurrentHashMap<>();
    private final ExecutorService submitters = Executors.newCachedThreadPool();
    private final AtomicInteger numbers = new AtomicInteger();
    private final CloseableHttpClient http;
    private final String url;

    LibraryLane(Postgres postgres, int slots, String url) {
        this.url = url;
        database.setJdbcUrl(postgres.url() + "&reWriteBatchedInserts=true");
        database.setMaximumPoolSize(DATABASE_CONNECTIONS);
        http = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnTotal(slots)
                .setMaxConnPerRoute(slots)
                .build());
    }

    /** Stores a job for each item, which is to {@link #call} and, once that is recorded, to be {@link #finished}. */
    abstract void submit(List<String> items);

    abstract void stop();

    final void call(String item) {
        HttpPost post = new HttpPost(url);
        post.setEntity(new StringEntity(item, ContentType.APPLICATION_JSON));
        Unchecked.run(() -> http.execute(post, new BasicHttpClientResponseHandler()));
    }

    final void finished(String item, boolean succeeded) {
        CompletableFuture<Void> result = unfinished.remove(item);
        if (succeeded) {
            result.complete(null);
        } else {
            result.completeExceptionally(new AssertionError(item + " failed"));
        }
    }

    @Override
    public final void runBatch(int items) {
        Unchecked.join(start(items));
    }

    @Override
    public final Client submitter(int number) {
        return () -> CompletableFuture.completedFuture(1).thenComposeAsync(this::start, submitters);
    }

    private CompletableFuture<Void> start(int count) {
        List<String> items = Stream.generate(() -> Items.plain(numbers.getAndIncrement()))
                .limit(count)
                .toList();
        CompletableFuture<?>[] results = items.stream()
                .map(item -> unfinished.computeIfAbsent(item, _ -> new CompletableFuture<>()))
                .toArray(CompletableFuture<?>[]::new);
        submit(items);
        return CompletableFuture.allOf(results);
    }

    @Override
    public final void close() {
        submitters.close();
        stop();
        database.close();
        Unchecked.run(http::close);
    }
}
