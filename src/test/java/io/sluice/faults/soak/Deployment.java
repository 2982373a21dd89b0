package io.sluice.faults.soak;

import io.sluice.faults.Cluster;
import io.sluice.faults.Link;
import io.sluice.testing.Api;
import io.sluice.testing.JarServer;
import io.sluice.testing.PostgresServer;
import io.sluice.testing.StoreKind;
import io.sluice.testing.TestStore;
import java.util.List;
import java.util.stream.Stream;

/** Three replicas on PostgreSQL, or one process on SQLite, which has no links and a null for the database. */
record Deployment(List<JarServer> replicas, List<Link> links, PostgresServer database, AutoCloseable parts)
        implements AutoCloseable {

    static Deployment start(StoreKind store, String... settings) {
        if (store == StoreKind.POSTGRES) {
            Cluster cluster = new Cluster(Cluster.Layout.DIRECT, settings);
            cluster.awaitWhole();
            return new Deployment(cluster.replicas, cluster.links, cluster.postgres, cluster);
        }
        JarServer server = JarServer.start(
                new TestStore(store),
                Stream.concat(Stream.of(settings), Stream.of("--sluice.secrets.replica=0"))
                        .toArray(String[]::new));
        return new Deployment(List.of(server), List.of(), null, server);
    }

    List<Api> apis() {
        return replicas.stream().map(JarServer::api).toList();
    }

    @Override
    public void close() throws Exception {
        parts.close();
    }
}
