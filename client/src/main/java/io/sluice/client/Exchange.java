package io.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request on its way, which holds no thread. It ends when the server has been silent for too long: the JDK's own
 * timeout would cut off a long upload, and does not cover the answer's body.
 */
final class Exchange implements BodySubscriber<Boolean> {
    /** It never fails, since a failure is an {@link Answer} too. Cancelling it closes the connection. */
    final CompletableFuture<Answer> answer = new CompletableFuture<>();

    private final URI replica;
    private final Request request;
    private final ScheduledExecutorService timer;
    private final Duration timeout;
    private final CompletableFuture<Boolean> bodyRead = new CompletableFuture<>();
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private volatile long lastProgress = System.nanoTime();
    private volatile int status;
    private volatile @Nullable Spool download;
    private volatile @Nullable Future<?> alarm;
    private volatile @Nullable CompletableFuture<?> sending;

    Exchange(URI replica, Request request, ScheduledExecutorService timer, Duration timeout) {
        this.replica = replica;
        this.request = request;
        this.timer = timer;
        this.timeout = timeout;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void start(HttpClient http, HttpRequest.Builder builder) {
        builder.method(request.method, request.upload == null ? request.body : notingProgress(request.upload));
        CompletableFuture<?> sent = http.sendAsync(builder.build(), head -> {
            status = head.statusCode();
            return this;
        });
        sending = sent;
        sent.whenComplete((response, failure) -> {
            if (failure != null) {
                onError(failure);
            }
        });
        checkSilence();
        answer.whenComplete((ended, cancelled) -> {
            Future<?> set = alarm;
            if (set != null) {
                set.cancel(false);
            }
            if (ended == null || ended.status() == 0) {
                sent.cancel(true);
                Optional.ofNullable(download).ifPresent(Spool::close);
            }
        });
    }

    private void checkSilence() {
        long left = lastProgress + timeout.toNanos() - System.nanoTime();
        if (left <= 0) {
            onError(new HttpTimeoutException("silent for " + timeout.toMillis() + " ms"));
        } else if (!answer.isDone()) {
            alarm = timer.schedule(this::checkSilence, left, TimeUnit.NANOSECONDS);
        }
    }

    private BodyPublisher notingProgress(Spool content) {
        Supplier<InputStream> input = () -> new FilterInputStream(content.input()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                lastProgress = System.nanoTime();
                return super.read(bytes, offset, length);
            }
        };
        // The length is stated, so that a body which breaks off is never taken for a whole one.
        long size = request.uploadSize;
        return size == 0
                ? BodyPublishers.noBody()
                : BodyPublishers.fromPublisher(BodyPublishers.ofInputStream(input), size);
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        try {
            download = request.downloads && status == 200 && !answer.isDone() ? new Spool() : null;
            subscription.request(Long.MAX_VALUE);
        } catch (IOException e) {
            onError(e);
        }
    }

    @Override
    public void onNext(List<ByteBuffer> parts) {
        lastProgress = System.nanoTime();
        Spool file = download;
        try {
            for (ByteBuffer part : parts) {
                byte[] bytes = new byte[part.remaining()];
                part.get(bytes);
                (file == null ? body : file.output()).write(bytes);
            }
        } catch (IOException e) {
            onError(e);
        }
    }

    @Override
    public void onError(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
        answer.complete(Answer.none(replica, cause == null ? failure : cause));
        bodyRead.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
        // Left alone, the JDK would complete its future on the common pool, which the application can starve, or with
        // two cores on a new thread for each request.
        CompletableFuture<?> sent = sending;
        if (sent != null) {
            sent.complete(null);
        }
        bodyRead.complete(true);
        answer.complete(
                download == null
                        ? Answer.of(replica, status, body.toString(UTF_8))
                        : new Answer(replica, status, Json.NULL, download, null));
    }

    @Override
    public CompletionStage<Boolean> getBody() {
        return bodyRead;
    }
}
