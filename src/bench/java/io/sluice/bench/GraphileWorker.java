package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.testing.Scratch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** graphile-worker with its batching. It is a library, so {@code graphile.js} makes and submits the items itself. */
final class GraphileWorker implements Deployment.Queues {
    private final NodePeers node = new NodePeers();
    private final Map<String, CompletableFuture<Void>> unfinished = new ConcurrentHashMap<>();
    private final Postgres postgres;
    private final Socket application;
    private long commands;

    GraphileWorker(Site site) {
        postgres = site.postgres();
        int port = Scratch.freePort();
        node.start(site, "graphile", port, postgres.url().replace("jdbc:", ""));
        application = site.own(Unchecked.get(() -> new Socket(InetAddress.getLoopbackAddress(), port)));
        Unchecked.run(() -> application.setTcpNoDelay(true));
        Thread.ofPlatform().daemon().start(this::readAnswers);
    }

    @Override
    public String version() {
        return node.version("graphile-worker") + ", " + postgres.version();
    }

    @Override
    public Lane open(int slots, String url) {
        postgres.execute("DROP SCHEMA IF EXISTS graphile_worker CASCADE");
        Unchecked.join(send("open " + slots + " " + url));
        return new Lane() {
            @Override
            public void runBatch(int items) {
                Unchecked.join(send("run " + items));
            }

            @Override
            public Client submitter(int number) {
                return () -> send("run 1");
            }

            @Override
            public void close() {
                Unchecked.join(send("close"));
            }
        };
    }

    private synchronized CompletableFuture<Void> send(String command) {
        String number = String.valueOf(++commands);
        CompletableFuture<Void> done = new CompletableFuture<>();
        unfinished.put(number, done);
        Unchecked.run(() -> application.getOutputStream().write((number + " " + command + "\n").getBytes(UTF_8)));
        return done;
    }

    private void readAnswers() {
        IOException end = new IOException("graphile.js has ended: see its log.");
        try (BufferedReader answers = new BufferedReader(new InputStreamReader(application.getInputStream(), UTF_8))) {
            for (String number = answers.readLine(); number != null; number = answers.readLine()) {
                unfinished.remove(number).complete(null);
            }
        } catch (IOException e) {
            end.initCause(e);
        }
        unfinished.values().forEach(command -> command.completeExceptionally(end));
    }
}
