package io.sluice.faults;

import io.sluice.testing.Api;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three PostgreSQL servers under Patroni in {@code synchronous_mode_strict}, which elects through one etcd. */
@SuppressWarnings("InlineFormatString") // Configuration files read best apart from the code.
final class Patroni implements AutoCloseable {
    private static final String ETCD = """
            data-dir: data
            listen-client-urls: http://127.0.0.1:%1$d
            advertise-client-urls: http://127.0.0.1:%1$d
            listen-peer-urls: http://127.0.0.1:%2$d
            initial-advertise-peer-urls: http://127.0.0.1:%2$d
            initial-cluster: only=http://127.0.0.1:%2$d
            name: only
            enable-grpc-gateway: true
            """;
    private static final String NODE = """
            scope: faults
            name: node%1$d
            restapi: {listen: "127.0.0.1:%2$d", connect_address: "127.0.0.1:%3$d"}
            etcd3: {hosts: ["127.0.0.1:%4$d"], use_proxies: true}
            watchdog: {mode: "off"}
            bootstrap:
              dcs:
                ttl: 20
                loop_wait: 2
                retry_timeout: 5
                synchronous_mode: true
                synchronous_mode_strict: true
                postgresql: {use_pg_rewind: true}
              initdb: [{encoding: UTF8}, no-locale, no-sync, {auth: trust}]
            postgresql:
              listen: 127.0.0.1:%1$d
              connect_address: 127.0.0.1:%5$d
              data_dir: %6$s/data
              pgpass: %6$s/pgpass
              bin_dir: %7$s
              basebackup: [{checkpoint: fast}, no-sync]
              parameters: {unix_socket_directories: ""}
              authentication:
                superuser: {username: sluice}
                replication: {username: replicator}
            """;

    private final int etcdPort = Scratch.freePort();
    private final Daemon etcd =
            new Daemon().start(ETCD.formatted(etcdPort, Scratch.freePort()), "etcd", "--config-file");
    private final List<Node> nodes = Stream.generate(Node::new).limit(3).toList();

    /** Its peers and etcd reach it through links. Sluice reaches it directly, so it can talk to a deposed primary. */
    final class Node {
        private final int port = Scratch.freePort();
        private final int restPort = Scratch.freePort();
        private final Link postgres = Scratch.closeAtExit(new Link(port));
        private final Link rest = Scratch.closeAtExit(new Link(restPort));
        private final Link toEtcd = Scratch.closeAtExit(new Link(etcdPort));
        private final Daemon patroni = new Daemon();

        void start() {
            patroni.start(
                    NODE.formatted(
                            port,
                            restPort,
                            rest.port(),
                            toEtcd.port(),
                            postgres.port(),
                            patroni.folder,
                            PostgresServer.binaries()),
                    "patroni");
        }

        void partition() {
            List.of(postgres, rest, toEtcd).forEach(Link::cut);
        }

        void heal() {
            List.of(postgres, rest, toEtcd).forEach(Link::heal);
        }

        /** SIGKILL for Patroni and for every process of its PostgreSQL. */
        void kill() {
            patroni.close();
            Path pidFile = patroni.folder.resolve("data/postmaster.pid");
            try {
                if (Files.exists(pidFile)) {
                    ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).getFirst()))
                            .ifPresent(server -> {
                                List<ProcessHandle> children =
                                        server.descendants().toList();
                                server.destroyForcibly();
                                children.forEach(ProcessHandle::destroyForcibly);
                            });
                    Files.delete(pidFile);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private boolean is(String role) {
            try {
                return new Api(restPort).get("/" + role).status() == 200;
            } catch (UncheckedIOException down) {
                return false;
            }
        }
    }

    Patroni() {
        Scratch.closeAtExit(this);
        nodes.forEach(Node::start);
        awaitPrimary();
    }

    /** Waits for a primary with two standbys, one of them synchronous. */
    Node awaitPrimary() {
        Timing.until(
                "a primary and two standbys",
                () -> Stream.of("primary", "synchronous", "asynchronous")
                        .allMatch(role -> nodes.stream().anyMatch(node -> node.is(role))));
        return nodes.stream().filter(node -> node.is("primary")).findFirst().orElseThrow();
    }

    void awaitSuccessorOf(Node old) {
        Timing.until("a new primary", () -> nodes.stream().anyMatch(node -> !node.equals(old) && node.is("primary")));
    }

    String url() {
        return nodes.stream()
                .map(node -> "127.0.0.1:" + node.port)
                .collect(Collectors.joining(",", "jdbc:postgresql://", "/postgres?user=sluice"));
    }

    @Override
    public void close() {
        nodes.forEach(Node::kill);
        etcd.close();
    }
}
