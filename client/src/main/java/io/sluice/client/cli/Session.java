package io.sluice.client.cli;

import io.sluice.client.Batch;
import io.sluice.client.Json;
import io.sluice.client.Pool;
import io.sluice.client.SluiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a subcommand works with: the server that the environment names, and the terminal. */
final class Session implements AutoCloseable {
    /** A person is waiting, so an absent server is soon reported. */
    static final Duration BRIEFLY = Duration.ofSeconds(3);

    /** Long enough for a server to restart. */
    static final Duration THROUGH_A_RESTART = Duration.ofSeconds(15);

    final Terminal terminal = new Terminal();
    boolean wantsJson;

    private @Nullable SluiceClient client;
    private boolean printedJson;
    private volatile String adviceIfCutShort = "";

    SluiceClient client() {
        return client(BRIEFLY);
    }

    /** The first call decides for how long a request that fails is repeated. */
    SluiceClient client(Duration retryFor) {
        if (client == null) {
            client = connect(retryFor);
        }
        return client;
    }

    /** Loading the client takes as long as reading the arguments, so another thread does it meanwhile. */
    static void warmUp() {
        // A lambda would hold up this thread, since the first one is slow to make.
        new Thread("warm-up") {
            @Override
            public void run() {
                try (SluiceClient spare = connect(Duration.ZERO)) {
                    spare.warmUp();
                } catch (Failure e) {
                    // The command reports it, if it needs a client.
                }
            }
        }.start();
    }

    private static SluiceClient connect(Duration retryFor) {
        String urls = System.getenv().getOrDefault("SLUICE_URL", "").strip();
        String token = System.getenv().getOrDefault("SLUICE_TOKEN", "");
        try {
            List<URI> replicas = new ArrayList<>();
            for (String url : (urls.isEmpty() ? "http://localhost:8080" : urls).split(",", -1)) {
                replicas.add(URI.create(url.strip()));
            }
            SluiceClient.Builder builder = SluiceClient.builder(replicas).retryFor(retryFor);
            return (token.isBlank() ? builder : builder.token(token)).build();
        } catch (IllegalArgumentException e) {
            throw Failure.usage("Check SLUICE_URL and SLUICE_TOKEN. " + e.getMessage());
        }
    }

    /** Prints the command's result in the form that was asked for. */
    void show(Json json, Supplier<List<String>> forPeople) {
        if (wantsJson) {
            printedJson = true;
            terminal.print(json.toString());
        } else {
            terminal.print(forPeople.get());
        }
    }

    /** Returns the exit status of a command that only shows it. */
    int show(Batch batch) {
        show(batch.json(), () -> Summary.of(batch));
        return Exit.OK;
    }

    int show(Pool pool) {
        show(pool.json(), () -> PoolText.details(pool));
        return Exit.OK;
    }

    /** Shows a list, in JSON as that member of an object. */
    <T> void show(String member, List<T> list, Function<T, Json> json, Function<List<T>, Table> table) {
        show(
                Json.of(Map.of(member, list.stream().map(json).toList())),
                () -> table.apply(list).lines());
        if (list.isEmpty() && !wantsJson) {
            terminal.note("No " + member + ".");
        }
    }

    /** Sets what the user is told if the command fails or is stopped from now on. */
    void ifCutShort(String advice) {
        adviceIfCutShort = advice;
        Signals.handle(Signals.STOPPING, signal -> {
            giveAdvice();
            System.exit(Exit.bySignal(signal.number()));
        });
    }

    /** Says it once, though timeout(1) sends its signal twice. */
    private synchronized void giveAdvice() {
        if (!adviceIfCutShort.isEmpty()) {
            terminal.note(adviceIfCutShort);
            adviceIfCutShort = "";
        }
    }

    /** Returns the failure's exit status. */
    int report(Failure failure) {
        if (failure.status() == Exit.BROKEN_PIPE) {
            giveAdvice();
            return failure.status();
        }
        terminal.warn(failure.reason());
        giveAdvice();
        if (wantsJson && !printedJson && failure.status() != Exit.CANNOT_WRITE) {
            terminal.print(failure.json().toString());
        }
        return failure.status();
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }
}
